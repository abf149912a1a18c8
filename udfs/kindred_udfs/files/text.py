"""Files as text: decompressed and decoded, or a workbook's sheets as CSV."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

type Options = dict[str, Any]

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
MAX_HEADER_LENGTH = 100_000


class InputError(Exception):
    """A fault of an input file. The message never quotes a row."""


@contextmanager
def open_binary(path: str, options: Options) -> Iterator[Any]:
    compression = options.get("compression", "auto")
    if compression == "auto":
        compression = {".gz": "gzip", ".zst": "zstd"}.get(Path(path).suffix.lower())
    openers: dict[str, Any] = {"gzip": gzip.open, "zstd": zstd.open}
    try:
        with openers.get(compression, open)(path, "rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    except LookupError:
        raise InputError(f"read_options.encoding `{options['encoding']}` is not a known text encoding.") from None


def read_text(path: str, sheet: str, options: Options) -> str:
    if sheet:
        return read_sheets(path, sheet)[sheet]
    encoding = options.get("encoding", "utf-8")
    with open_binary(path, options) as stream:
        content: bytes = stream.read()
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line_number = len((content[: error.start].decode(encoding, "replace") + " ").splitlines())
        raise InputError(
            f"line {line_number} of {path} is not {encoding} text. "
            "Set read_options.encoding to the file's encoding, such as windows-1252, latin-1 or utf-16."
        ) from None


def read_first_lines(paths: list[str], line_count: int, options: Options) -> dict[str, dict[str, list[str]]]:
    """{path: {sheet: lines}}. A text file has one sheet, named ''."""

    def take_lines(stream: io.TextIOBase) -> list[str]:
        return [line[:MAX_HEADER_LENGTH].rstrip("\r\n").removeprefix("\ufeff") for line in islice(stream, line_count)]

    lines_by_path = {}
    for path in paths:
        if Path(path).suffix.lower() in WORKBOOK_SUFFIXES:
            sheets = read_sheets(path, options.get("sheet"))
            lines_by_path[path] = {name: take_lines(io.StringIO(text, newline="")) for name, text in sheets.items()}
            continue
        with open_binary(path, options) as stream:
            try:
                text_stream = io.TextIOWrapper(stream, options.get("encoding", "utf-8"), "replace")
                lines_by_path[path] = {"": take_lines(text_stream)}
            except UnicodeError as error:
                raise InputError(f"{path} does not have the read_options.encoding that is set: {error}") from None
    return lines_by_path


def read_sheets(path: str, sheet: str | None) -> dict[str, str]:
    """The named sheet, or all sheets, as CSV text."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as workbook:
            if sheet is not None and str(sheet) not in workbook.sheet_names:
                raise InputError(f"{path} has no sheet `{sheet}`. Its sheets: {', '.join(workbook.sheet_names)}.")
            names = workbook.sheet_names if sheet is None else [str(sheet)]
            sheets = {
                name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in names
            }
    except (CalamineError, OSError) as error:
        raise InputError(f"cannot read the workbook {path}: {error}") from None
    return {name: format_csv(rows) for name, rows in sheets.items()}


def format_csv(rows: list[list[Any]]) -> str:
    """A workbook stores every number as a float, so integers lose their `.0`."""
    output = io.StringIO()
    csv.writer(output).writerows(
        [int(value) if isinstance(value, float) and value.is_integer() else value for value in row] for row in rows
    )
    return output.getvalue()
