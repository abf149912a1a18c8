"""The Spark adapter: the script behind `SELECT TRANSFORM`.

An input line is `block, table, key, text, numbers`, split by tabs. It holds all the rows of that table
that share the key: text is in hex, and numbers are joined by commas, one column after another. Each block is one job.
An output line holds consecutive rows that share their first column, with a list for each other column.
"""

import json
import sys
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from kindred_udfs import jobs

LINE_SCHEMA = pa.schema(
    {
        "block": pa.int64(),
        "table": pa.string(),
        "key": pa.int32(),
        "text": pa.large_string(),
        "numbers": pa.large_string(),
    }
)
MAX_LINE_BYTES = 1 << 28


def unpack_lines(lines: pa.Table, columns: list[tuple[str, str]]) -> pa.Table:
    """Convert one table's lines back to rows."""
    (key, _), *value_columns = columns
    numeric_columns = [name for name, type_name in value_columns if type_name != "string"]
    values = {key: lines["key"]} | {name: lines["text"] for name, type_name in value_columns if type_name == "string"}
    if numeric_columns:
        lists = pc.split_pattern(lines["numbers"], ",")
        numbers = pc.list_flatten(lists).cast(pa.float64()).to_numpy()
        row_counts = pc.list_value_length(lists).to_numpy() // len(numeric_columns)
        line_indexes = np.repeat(np.arange(len(lines)), row_counts)
        list_columns = np.tile(np.arange(len(numeric_columns), dtype=np.uint8), len(lines))
        column_indexes = list_columns.repeat(row_counts.repeat(len(numeric_columns)))
        values = {name: column.take(line_indexes) for name, column in values.items()}
        values |= {name: pa.array(numbers[column_indexes == index]) for index, name in enumerate(numeric_columns)}
    # Text stays large_string, because a string array holds at most 2 GB.
    return pa.table(
        {name: values[name] if type_name == "string" else values[name].cast(type_name) for name, type_name in columns}
    )


def pack_lines(rows: pa.RecordBatch) -> pa.RecordBatch:
    runs = pc.run_end_encode(rows[0])
    offsets = np.insert(runs.run_ends, 0, 0)
    lists = [pa.ListArray.from_arrays(offsets, column.cast(pa.string())) for column in rows.columns[1:]]
    return pa.record_batch([runs.values, *(pc.binary_join(values, ",") for values in lists)], rows.schema.names)


def main(request: dict[str, Any]) -> None:
    if not sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        return
    lines = csv.read_csv(
        sys.stdin.buffer,
        csv.ReadOptions(column_names=LINE_SCHEMA.names, block_size=MAX_LINE_BYTES),
        csv.ParseOptions(delimiter="\t"),
        csv.ConvertOptions(column_types=LINE_SCHEMA),
    )
    output_columns = [name for name, _ in request["returns"]]
    for block in lines["block"].unique():
        tables = {
            name: unpack_lines(lines.filter((pc.field("block") == block) & (pc.field("table") == name)), columns)
            for name, columns in request["inputs"].items()
        }
        # Spark gives each task one core.
        job = jobs.Job(request["options"], tables, 1, lambda progress: None)
        for batch in jobs.run(request["kernel"], job):
            options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
            csv.write_csv(pack_lines(batch.select(output_columns)), sys.stdout.buffer, options)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
