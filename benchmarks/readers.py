"""What readers of the outputs wait for, on DuckDB's tables and on the published Parquet files."""

import sys
import time
from argparse import Namespace
from pathlib import Path
from statistics import median

import duckdb

from benchmarks.increments import EventFeed
from benchmarks.measure import Kindred, time_run

SAMPLE_SIZE = 15
LOOKUP_COLUMNS = {
    "recommendations": "user_id",
    "neighbors": "user_id",
    "item_based_recommendations": "user_id",
    "top_picks": "user_id",
    "item_neighbors": "item_id",
}
AGGREGATE = "select item_id, count(*), avg(score) from {} where rank <= 10 group by 1 order by 2 desc, 1 limit 20"


def time_query(database: Path | None, query: str, parameters: list[str]) -> tuple[float, int]:
    """The milliseconds and row count of a query on a new connection, so that DuckDB has nothing cached."""
    with duckdb.connect(database or ":memory:", read_only=database is not None) as connection:
        start = time.perf_counter()
        row_count = len(connection.execute(query, parameters).fetchall())
        return 1000 * (time.perf_counter() - start), row_count


def compare_sources(kindred: Kindred, label: str, output: str, query: str, parameter_sets: list[list[str]]) -> None:
    sources = [(kindred.database, output), (None, f"'{kindred.directory}/published/{output}.parquet'")]
    table_runs, file_runs = (
        [time_query(database, query.format(relation), parameters) for parameters in parameter_sets]
        for database, relation in sources
    )
    if [row_count for _, row_count in table_runs] != [row_count for _, row_count in file_runs]:
        sys.exit(f"The table and the file of {output} differ.")
    table_ms, file_ms = (median(milliseconds for milliseconds, _ in runs) for runs in (table_runs, file_runs))
    print(f"    {label:<48}table {table_ms:7.1f} ms   file {file_ms:7.1f} ms")


def benchmark_readers(options: Namespace, directory: Path) -> None:
    """One user's list, one item's list and an aggregate, on the tables and the files: first, and after an hour."""
    feed = EventFeed(options.events, directory / "events")
    kindred = Kindred(directory, events=feed.source, runtime={"publish_to": str(directory / "published")})
    for name in ["first run", "one hour"]:
        if name == "one hour":
            feed.append_hour()
        time_run(kindred, name, "--select", *(f"+{output}.sql" for output in LOOKUP_COLUMNS))
        for output, column in LOOKUP_COLUMNS.items():
            ids = kindred.query(
                f"select {column} from {output} where rank = 1 order by hash({column}) limit {SAMPLE_SIZE}"
            )
            query = f"select * from {{}} where {column} = ? order by rank"
            compare_sources(kindred, f"{output}, one {column}", output, query, [list(row) for row in ids])
        for output in ["recommendations", "top_picks"]:
            compare_sources(kindred, f"{output}, most recommended items", output, AGGREGATE, [[]] * 3)
