"""DuckDB functions for the input files that `read_csv` cannot read by itself.

The macros in macros/files decide the layout. This package decodes and parses in memory, and writes no file.
"""

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any

import duckdb
import pyarrow as pa
from dbt_common.invocation import get_invocation_id
from duckdb import DuckDBPyConnection
from duckdb.func import PythonUDFType

from kindred_udfs.files.records import ROW_TYPE, Layout, NullMarkerLabelError, parse_file
from kindred_udfs.files.text import InputError, Options, read_first_lines


class FileFunctions:
    """`kindred_files(function, arguments)` inspects and parses; `kindred_file_row(key, index)` returns parsed rows."""

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self.connection = connection
        self.tables: dict[str, pa.Array] = {}
        self.invocation_id = get_invocation_id()

    def register(self) -> None:
        self.connection.create_function("kindred_files", self.call_function, side_effects=True)
        self.connection.create_function(
            "kindred_file_row", self.get_rows, ["text", "bigint"], "text[]", type=PythonUDFType.ARROW, side_effects=True
        )

    def call_function(self, name: str, arguments_json: str) -> str:
        functions: dict[str, Callable[..., object]] = {
            "run_query": self.run_query,
            "read_first_lines": read_first_lines,
            "load_table": self.load_table,
        }
        try:
            return json.dumps({"result": functions[name](**json.loads(arguments_json))}, default=str)
        except InputError as error:
            return json.dumps({"error": str(error)})
        except duckdb.Error as error:
            is_parse_error = not isinstance(error, duckdb.BinderException | duckdb.InterruptException)
            return json.dumps({"error": summarize_error(error), "is_parse_error": is_parse_error})

    def run_query(self, sql: str) -> list[Any]:
        with self.connection.cursor() as cursor:
            return cursor.execute(sql).fetchall()

    def load_table(
        self, paths: list[str], layout: dict[str, Any], options: Options, partition_keys: list[str]
    ) -> dict[str, object]:
        if self.invocation_id != get_invocation_id():
            self.tables, self.invocation_id = {}, get_invocation_id()
        chunks, repeated_header_count = [], 0
        for path in paths:
            try:
                file_chunks, header_count = parse_file(path, Layout(**layout), options, partition_keys)
            except NullMarkerLabelError as error:
                return {"label_marker": [path, str(error)]}
            chunks += file_chunks
            repeated_header_count += header_count
        key = hashlib.sha256(json.dumps([paths, layout, options]).encode()).hexdigest()[:16]
        self.tables[key] = pa.chunked_array(chunks, ROW_TYPE).combine_chunks()
        return {"key": key, "row_count": len(self.tables[key]), "repeated_header_count": repeated_header_count}

    def get_rows(self, keys: pa.ChunkedArray, indexes: pa.ChunkedArray) -> pa.Array:
        return self.tables[keys[0].as_py()].take(indexes)


def summarize_error(error: duckdb.Error) -> str:
    """The first line of DuckDB's message, without the file content and advice that follow it."""
    first_line = str(error).partition("\n")[0].partition("Error: ")[2]
    if match := re.match(r'JSON transform error (in file ".*?", in \S+ \d+)', first_line):
        return f"the JSON value {match[1]} is not an object with distinct keys and the types of the others."
    return re.split(r" (?:Try |Input: |Original Line|Possible )", first_line)[0].strip()
