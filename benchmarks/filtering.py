"""User neighbors and item-based filtering on DuckDB, beside the peers."""

import sys
from argparse import Namespace
from pathlib import Path

from benchmarks.increments import benchmark_hourly
from benchmarks.measure import Kindred, Timing, find_fastest_peer, print_timing, time_run

NO_SAMPLING_LIMIT = 2**31 - 1  # the peers cannot sample, so equal answers need sampling off


def time_peers(options: Namespace, job: str, directory: Path) -> tuple[str, Timing]:
    libraries = options.peers or ["similaripy", "implicit"] + ["sparse_dot_topn"] * (job == "users")
    commands = {name: ["-m", "benchmarks.filtering_peers", name, job, options.events, directory] for name in libraries}
    return find_fastest_peer(commands, directory)


def check_agreement(
    kindred: Kindred, query: str, peer_path: Path, k: int, min_score: float, min_agreement: float = 1.0
) -> None:
    """Peers break ties arbitrarily and work in 32 bits, so compare each list's scores, not its members."""
    [(agreement,)] = kindred.query(f"""
        with actual as (
            select id, sum(score) as total from ({query}) as t (id, score) where score > {min_score} group by id
        ),
        expected as (
            select id::text as id, list_sum(max(score::double, {k})) as total
            from '{peer_path}' where score > {min_score} group by id
        )
        select avg(coalesce(abs(actual.total - expected.total) <= 1e-3 * actual.total, false)::int)
        from actual full join expected using (id)
    """)
    print(f"  {peer_path.stem}: {agreement:.3%} of lists agree")
    if agreement < min_agreement:
        sys.exit("The answers differ.")


def print_speedup(name: str, kindred_timing: Timing, peer: str, peer_timing: Timing) -> None:
    print(f"  {name}: {peer_timing.seconds / kindred_timing.seconds:.2f}x {peer}")


def benchmark_users(options: Namespace, directory: Path) -> None:
    """Top 30 user neighbors, then the last hour through all user-based tables, against a peer's refit."""
    kindred = Kindred(directory / "neighbors", events=options.events, user_cf={"max_users_per_item": NO_SAMPLING_LIMIT})

    def time_neighbors() -> Timing:
        return print_timing(
            "Kindred, neighbors",
            kindred.run_from_scratch("--select", "+neighbors.sql"),
            kindred.format_slowest_models(),
        )

    hours = benchmark_hourly(options, directory)
    # The peer takes minutes, in which the machine's speed drifts, so Kindred runs on both sides of it.
    before, (peer, peer_timing), after = time_neighbors(), time_peers(options, "users", directory), time_neighbors()
    neighbors = Timing((before.seconds + after.seconds) / 2, after.peak_gb)
    check_agreement(
        kindred, "select user_id, similarity from neighbors", directory / f"{peer}_neighbors.parquet", 30, 0.10001
    )
    for name, kindred_timing in ({"neighbors": neighbors} | hours).items():
        print_speedup(name, kindred_timing, peer, peer_timing)


def benchmark_items(options: Namespace, directory: Path) -> None:
    """Top 100 item neighbors and top 10 recommendations, without ratings and with them."""
    for job, rated in {"items": False, "rated-items": True}.items():
        events = {"from": options.events} | ({"rating": "rating"} if rated else {})
        kindred = Kindred(
            directory / job, events=events, item_cf={"max_items_per_user": NO_SAMPLING_LIMIT, "use_ratings": rated}
        )
        kindred_timing = time_run(kindred, f"Kindred, {job}", "--select", "+tag:item_cf")
        peer, peer_timing = time_peers(options, job, directory)
        lists = "select item_id, similarity from item_neighbors"
        check_agreement(kindred, lists, directory / f"{peer}_neighbors.parquet", 100, 0)
        if not rated:
            # Neighbors that tie at rank K differ, and so do a few of the recommendations that they feed.
            lists = "select user_id, score from item_based_recommendations"
            check_agreement(kindred, lists, directory / f"{peer}_recommendations.parquet", 10, 0, min_agreement=0.8)
        print_speedup(job, kindred_timing, peer, peer_timing)


def benchmark_measures(options: Namespace, directory: Path) -> None:
    """Item-based filtering by each measure, with ratings."""
    for similarity in ["cosine", "pearson", "euclidean", "cooccurrence", "tanimoto", "cityblock", "loglikelihood"]:
        item_cf = {"similarity": similarity, "use_ratings": True}
        kindred = Kindred(directory / similarity, events={"from": options.events, "rating": "rating"}, item_cf=item_cf)
        time_run(kindred, similarity, "--select", "+tag:item_cf")
        kindred.database.unlink()
