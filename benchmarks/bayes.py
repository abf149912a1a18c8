"""Naive Bayes on the corpus that --documents names, which has doc_id, text, label and split."""

import argparse
import sys
from pathlib import Path

import duckdb

from benchmarks.measure import KINDRED_PYTHON, ROOT, Kindred, measure_command, print_timing, time_run

COPIES = """
    select copy || '/' || doc_id as doc_id, text || ' copy' || copy as text, {label} as label, split
    from range({copy_count}) as copies (copy), read_parquet($corpus)
"""
ONE_PERCENT_MORE = """
    union all
    select 'more/' || doc_id, text || ' more', label, split
    from read_parquet($corpus) where split = 'train' and md5_number(doc_id) % 10 = 0
"""
# The training split again, with each label's latest 30% held out. Ids that end in a number are taken to be in order.
HELD_OUT = """
    select doc_id, text, label, case when percent_rank() over (
        partition by label order by try_cast(regexp_extract(doc_id, '[0-9]+$') as bigint), doc_id
    ) > 0.7 then 'test' else 'train' end as split
    from read_parquet($corpus) where split = 'train'
"""
# The n-th label, in text order, keeps 1/n of its documents in both splits.
SKEWED = """
    select * from read_parquet($corpus)
    qualify ('0x' || md5(doc_id)[:8])::bigint % dense_rank() over (order by label) = 0
"""
# One training document in twenty gets another label, chosen by hash.
FLIPPED = """
    select doc_id, text, split, label as true_label, case
        when split = 'train' and md5_number('flip' || doc_id) % 20 = 0
            then list_filter(labels, lambda other: other <> label)[(md5_number(doc_id) % (len(labels) - 1))::int + 1]
        else label
    end as label
    from read_parquet($corpus), (select list(distinct label order by label) as labels from read_parquet($corpus))
"""
# The expected calibration error is over ten bins of equal width.
QUALITY = """
    select
        (select value from bayes_metrics where metric = 'accuracy'),
        (select avg(value) from bayes_metrics where metric = 'f1'),
        sum(abs(gap)) / sum(documents)
    from (
        select sum(documents * (accuracy - mean_probability)) as gap, sum(documents) as documents
        from bayes_reliability group by round(threshold * 100)::int // 10
    )
"""
FLIPPED_SHARE = """
    with flipped as (select doc_id from '{path}' where label <> true_label)
    select count(*) / (select count(*) from flipped)
    from bayes_review_queue semi join flipped using (doc_id)
    where reason = 'suspected_mislabel' and rank <= (select count(*) from flipped)
"""


def write_documents(query: str, options: argparse.Namespace, directory: Path) -> dict[str, str]:
    """Write the query's rows, and return them as a value for kindred_documents."""
    if not options.documents:
        sys.exit("The Bayes jobs need --documents: a Parquet file with doc_id, text, label and split.")
    path = str(directory / "documents.parquet")
    duckdb.execute(f"copy ({query}) to '{path}'", {"corpus": options.documents})
    return {"from": path, "label": "label", "split": "split"}


def format_quality(kindred: Kindred) -> str:
    return "accuracy {:.4f}, macro F1 {:.4f}, calibration error {:.4f}".format(*kindred.query(QUALITY)[0])


def format_peer_accuracy(predictions: Path) -> str:
    [(accuracy,)] = duckdb.read_parquet(str(predictions)).aggregate("avg((label = predicted)::int)").fetchall()
    return f"accuracy {accuracy:.4f}"


def benchmark_bayes(options: argparse.Namespace, directory: Path) -> None:
    """Ten copies of the corpus from text to predictions, beside scikit-learn; then 1% more training documents."""
    corpus = COPIES.format(copy_count=10, label="label")
    documents = write_documents(corpus, options, directory)
    predictions = directory / "predictions.parquet"
    peer_seconds = {}
    for variant in ["plain", "calibrated"]:
        command = [sys.executable, ROOT / "benchmarks/bayes_peer.py", documents["from"], predictions, variant]
        peer = measure_command(command, directory / "log")
        print_timing(f"scikit-learn, {variant}", peer, format_peer_accuracy(predictions))
        peer_seconds[variant] = peer.seconds

    kindred = Kindred(directory, documents=documents)
    first = kindred.dbt("run")
    ratios = ", ".join(f"{seconds / first.seconds:.2f}x {variant}" for variant, seconds in peer_seconds.items())
    print_timing("Kindred", first, f"{format_quality(kindred)}; {ratios}; {kindred.format_slowest_models()}")
    write_documents(corpus + ONE_PERCENT_MORE, options, directory)
    incremental = kindred.dbt("run")
    print_timing(
        "Kindred, 1% more",
        incremental,
        f"{incremental.seconds / first.seconds:.0%} of the first run; {kindred.format_slowest_models()}",
    )
    print_timing("Kindred, nothing new", kindred.dbt("run"))


def benchmark_spark_bayes(options: argparse.Namespace, directory: Path) -> None:
    """Three copies of the corpus on a local Spark, beside MLlib's pipeline; then a run with nothing new."""
    documents = write_documents(COPIES.format(copy_count=3, label="label"), options, directory)
    predictions = directory / "predictions"
    command = [sys.executable, "-m", "benchmarks.bayes_spark_peer", documents["from"], predictions]
    peer = measure_command(command, directory / "log")
    print_timing("MLlib", peer, format_peer_accuracy(predictions / "*.parquet"))

    kindred = Kindred(directory, "spark", documents=documents, runtime={"spark_python": KINDRED_PYTHON})
    first = time_run(kindred, "Kindred", "--select", "+tag:bayes")
    print(f"  bayes: {peer.seconds / first.seconds:.2f}x MLlib", flush=True)
    time_run(kindred, "Kindred, nothing new", "--select", "+tag:bayes")


def benchmark_bayes_labels(options: argparse.Namespace, directory: Path) -> None:
    """Ten copies of the corpus with each label split into 50 at random, for time and memory."""
    label = "label || '/' || md5_number(copy || doc_id) % 50"
    kindred = Kindred(
        directory, documents=write_documents(COPIES.format(copy_count=10, label=label), options, directory)
    )
    timing = kindred.dbt("run")
    print_timing(
        f"Kindred, {kindred.query('select count(*) from bayes_labels')[0][0]} labels",
        timing,
        kindred.format_slowest_models(),
    )


def benchmark_bayes_quality(options: argparse.Namespace, directory: Path) -> None:
    """Default settings on the test split, on each engine: as it is, with skewed label sizes, and with wrong labels."""
    for name, query in {"whole": "from read_parquet($corpus)", "skewed": SKEWED, "5% flipped": FLIPPED}.items():
        documents = write_documents(query, options, directory)
        for engine in ["udf", "sql"]:
            kindred = Kindred(directory, documents=documents, runtime={"engine": engine})
            timing = kindred.run_from_scratch()
            detail = format_quality(kindred)
            if query == FLIPPED:
                detail += f", flipped share {kindred.query(FLIPPED_SHARE.format(path=documents['from']))[0][0]:.4f}"
            print_timing(f"{name}, {engine} engine", timing, detail)


def benchmark_bayes_tuning(options: argparse.Namespace, directory: Path) -> None:
    """Accuracy of the defaults and their neighbors, on a held-out part of the training split."""
    kindred = Kindred(directory, documents=write_documents(HELD_OUT, options, directory))
    changes: list[dict[str, float]] = [
        {},
        {"alpha": 1},
        {"alpha": 5},
        {"min_df": 2},
        {"max_df_share": 0.5},
        {"ngrams": 2},
    ]
    for change in changes:
        kindred.settings["bayes"] = change
        print_timing(str(change or "defaults"), kindred.dbt("run"), format_quality(kindred))
