"""Time Kindred and its peers in one run, as whole processes, and check that their answers agree."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import (
    bayes,
    filtering,
    increments,
    on_spark,
    picks,
    readers,
    shop,
    small_inputs,
    synthetic,
    whole_product,
)

JOBS: list[Callable[[argparse.Namespace, Path], object]] = [
    filtering.benchmark_users,
    increments.benchmark_hourly,
    increments.benchmark_six_hours,
    filtering.benchmark_items,
    filtering.benchmark_measures,
    bayes.benchmark_bayes,
    bayes.benchmark_bayes_labels,
    bayes.benchmark_bayes_quality,
    bayes.benchmark_bayes_tuning,
    bayes.benchmark_spark_bayes,
    picks.benchmark_quality,
    picks.benchmark_clusters,
    picks.benchmark_checkpoint,
    picks.benchmark_picks_vs_als,
    picks.benchmark_picks_vs_items,
    shop.benchmark_shop_holdout,
    shop.benchmark_buy_again,
    shop.benchmark_new_items,
    shop.benchmark_baskets,
    shop.benchmark_shop_cost,
    on_spark.benchmark_spark_engines,
    on_spark.benchmark_spark_hourly,
    on_spark.benchmark_spark_picks,
    on_spark.benchmark_spark_statements,
    on_spark.benchmark_spark_stages,
    small_inputs.benchmark_demo,
    small_inputs.benchmark_batches,
    readers.benchmark_readers,
    whole_product.benchmark_everything,
    whole_product.benchmark_scaling,
]


def main() -> None:
    jobs = {job.__name__.removeprefix("benchmark_"): job for job in JOBS}
    listing = "\n".join(f"{name:<15}{job.__doc__}" for name, job in jobs.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="+", choices=jobs, metavar="job")
    parser.add_argument("--events", default="movies:35000", help="a Parquet log, or SHAPE:USERS for a synthetic one")
    parser.add_argument("--seed", type=int, default=0, help="for a synthetic log")
    parser.add_argument("--documents", help="for the Bayes jobs, a Parquet corpus such as 20 Newsgroups")
    parser.add_argument("--peers", nargs="+", help="only these libraries")
    parser.add_argument("--data", nargs="+", choices=picks.SPLITS, help="for quality: only these public sets")
    modes = ["mirrored", "loaded_at"]
    parser.add_argument("--modes", nargs="*", choices=modes, default=modes, help="which hourly runs to time")
    variants = whole_product.VARIANTS
    parser.add_argument(
        "--variants", nargs="+", choices=variants, default=["all_three"], help="for everything: which logs"
    )
    parser.add_argument("--target", choices=["duckdb", "spark"], default="duckdb", help="for everything")
    parser.add_argument("--engine", choices=["udf", "sql"], default="udf", help="for everything")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary_directory:
        options.shape, _, users = options.events.partition(":")
        options.users = int(users or 0)
        print(options.events)
        options.events = f"{temporary_directory}/events.parquet" if users else str(Path(options.events).resolve())
        if users:
            synthetic.write_log(options.shape, options.users, options.events, options.seed)
        for name in options.jobs:
            print(f"{name}: {jobs[name].__doc__}", flush=True)
            jobs[name](options, Path(tempfile.mkdtemp(dir=temporary_directory)))


if __name__ == "__main__":
    main()
