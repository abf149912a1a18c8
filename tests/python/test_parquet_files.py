"""Parquet files and directories give the same rows on both targets."""

from datetime import UTC, datetime
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
from input_reader import run_with_reader

NOON = datetime(2026, 1, 5, 12)
LARGE_ID = 1234567890123456001


def write_parquet(reader, tables):
    contents = {}
    for name, columns in tables.items():
        pq.write_table(pa.table(columns), sink := pa.BufferOutputStream())
        contents[name] = sink.getvalue().to_pybytes()
    return reader.write_files(contents)


def check_directories(reader):
    names = ["a.parquet", "2026/01/b,{c}.parquet", "2026/d.parquet", "_temporary/0/e.parquet", "2026/.old/f.parquet"]
    directory = write_parquet(reader, {name: {"user_id": [n], "item_id": [1]} for n, name in enumerate(names)})
    for path in [directory, directory / "*"]:
        assert reader.select_rows(reader.open_input(path), ["user_id"]) == [("0",), ("1",), ("2",)]

    for second_name in ["dt=b%20c/a.parquet", "late/dt=b%20c/a.parquet"]:
        directory = write_parquet(reader, {"dt=a/a.parquet": {"user_id": [1]}, second_name: {"user_id": [2]}})
        assert reader.select_rows(reader.open_input(directory, item_id="dt")) == [("1", "a"), ("2", "b c")]

    directory = write_parquet(reader, {"a.parquet": {"user_id": [1], "item_id": [1]}, "b.parquet": {"user_id": [2]}})
    assert "b.parquet) has no column `item_id`" in reader.get_error(reader.open_input, directory)


def check_types(reader):
    uuid = UUID("f81d4fae-7dec-11d0-a765-00a0c91e6bf6")
    tables = {
        "a.parquet": {"user_id": [LARGE_ID], "item_id": [uuid.bytes], "at": pa.array([NOON], pa.timestamp("ns"))},
        "b.parquet": {"user_id": [7.0], "item_id": ["é".encode()], "at": [NOON.replace(tzinfo=UTC)]},
        "c.parquet": {"item_id": [b"\xff\x00"], "user_id": ["007"], "at": [NOON]},
    }
    directory = write_parquet(reader, tables)
    expected = [("007", "ff00", str(NOON)), (str(LARGE_ID), str(uuid), str(NOON)), ("7", "é", str(NOON))]
    assert reader.select_rows(reader.open_input(directory, event_time="at")) == expected
    assert reader.select_rows(reader.open_input(directory / "a.parquet", event_time="at")) == expected[1:2]

    columns = {"user_id": [1], "rounded": [float(LARGE_ID)], "item": [{"id": 5}], "items": [[5]]}
    path = write_parquet(reader, {"a.parquet": columns}) / "a.parquet"
    assert reader.select_rows(reader.open_input(path, item_id="item.id")) == [("1", "5")]
    opened = reader.open_input(path, item_id="item.id", read_options={"hive_partitioning": False})
    assert reader.select_rows(opened) == [("1", "5")]
    for column, cause in [("rounded", "above 2^53"), ("items", "list or struct"), ("item", "list or struct")]:
        assert cause in reader.get_error(reader.open_input, path, item_id=column)


def test_directories_and_types(either_target):
    def check(reader):
        if either_target.target == "duckdb":
            reader.macros["run_query"]("set timezone = 'America/New_York'")
        check_directories(reader)
        check_types(reader)

    run_with_reader(either_target, check)


def test_unchanged_files_keep_their_types(project):
    def check(reader):
        directory = write_parquet(reader, {"a.parquet": {"user_id": [1], "item_id": [1.0]}})
        opened = reader.open_input(directory)
        unchanged = reader.open_input(directory, stored_state=opened["state"], skip_unchanged_files=True)
        assert reader.select_rows(unchanged) == [] and unchanged["type_categories"] == opened["type_categories"]
        pq.write_table(pa.table({"user_id": [2], "item_id": [3.0]}), directory / "b.parquet")
        changed = reader.open_input(directory, stored_state=opened["state"], skip_unchanged_files=True)
        assert reader.select_rows(changed) == [("2", "3")]

    run_with_reader(project, check)
