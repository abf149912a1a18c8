"""Delimited text as rows. Every non-blank line is in a row, or raises InputError."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import batched
from urllib.parse import unquote

import pyarrow as pa

from kindred_udfs.files.text import InputError, Options, read_text

type Row = list[str | None]
type Splitter = Callable[[list[str]], Iterator[tuple[int, list[str]]]]

ROW_TYPE = pa.large_list(pa.large_string())
CHUNK_ROW_COUNT = 10_000
UNSUPPORTED_OPTIONS = {"comment", "nullstr", "normalize_names", "filename"}


@dataclass
class Layout:
    """What the macros found in the file's first lines. `skip` counts the lines above the header or first row."""

    sheet: str
    delimiter: str
    skip: int
    has_header: bool
    has_irregular_title: bool
    drops_repeated_header: bool
    is_padded: bool
    names: list[str]
    min_width: int
    used_columns: list[str]
    id_columns: list[str]
    label_column: str | None
    null_values: list[str]


class NullMarkerLabelError(Exception):
    """`label_column` has the unquoted null marker that is the argument."""


class RecordError(Exception):
    def __init__(self, line_index: int, reason: str) -> None:
        self.line_index, self.reason = line_index, reason


def split_quoted(lines: list[str], layout: Layout, quote: str, escape: str) -> Iterator[tuple[int, list[str]]]:
    """RFC 4180 records, each with the index after its last line."""
    if escape != quote:
        escaped = re.compile(f"{re.escape(escape)}({re.escape(quote)}|{re.escape(escape)})")
        lines = [escaped.sub(lambda match: quote * 2 if match[1] == quote else escape, line) for line in lines]
    # The csv module takes one character, so a longer delimiter is replaced with a Unicode noncharacter.
    delimiter = layout.delimiter if len(layout.delimiter) == 1 else "\ufdd0"
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(
        (line.replace(layout.delimiter, delimiter) for line in lines),
        delimiter=delimiter,
        quotechar=quote,
        skipinitialspace=layout.is_padded,
        strict=True,
    )
    end = 0
    try:
        for cells in reader:
            end = reader.line_num
            yield (
                end,
                cells if delimiter == layout.delimiter else [c.replace(delimiter, layout.delimiter) for c in cells],
            )
    except csv.Error:
        reason = "has a quote that is not closed at the end of a cell. Correct it, or set read_options.escape."
        raise RecordError(end, reason) from None


def split_lines(lines: list[str], layout: Layout, quote: str) -> Iterator[tuple[int, list[str]]]:
    """One record per line. A quote that does not enclose a whole cell is text."""
    separator = re.escape(layout.delimiter)
    padding = "" if layout.delimiter == "\t" else " *"
    mark = re.escape(quote)
    cell = f"(?:{padding}{mark}((?:[^{mark}]|{mark}{mark})*+){mark}{padding}|(.*?)){separator}" if quote else ""
    for end, line in enumerate(lines, 1):
        line = line.rstrip("\r\n")
        if quote and quote in line:
            matches = re.findall(cell, line + layout.delimiter)
            cells = [quoted.replace(quote * 2, quote) or unquoted for quoted, unquoted in matches]
        else:
            cells = line.split(layout.delimiter)
        yield end, [cell.lstrip(" ") for cell in cells] if layout.is_padded else cells


def list_splitters(lines: list[str], layout: Layout, options: Options) -> list[Splitter]:
    """The quoting conventions to try, the most standard first."""
    quote = options.get("quote", '"')
    by_line = partial(split_lines, layout=layout, quote=quote)
    if not quote or (layout.delimiter == "\t" and "quote" not in options):
        return [by_line]
    if "escape" in options:
        return [partial(split_quoted, layout=layout, quote=quote, escape=options["escape"] or quote)]
    escapes = [quote, "\\"] if any("\\" + quote in line for line in lines) else [quote]
    splitters: list[Splitter] = [partial(split_quoted, layout=layout, quote=quote, escape=each) for each in escapes]
    # An open quote on an unterminated last line is a truncated file, not text.
    is_truncated = lines[-1].count(quote) % 2 and not lines[-1].endswith(("\r", "\n"))
    return splitters if is_truncated else [*splitters, by_line]


def check_record(cells: list[str], lines: list[str], start: int, layout: Layout) -> None:
    width = len(layout.names)
    if layout.min_width <= len(cells) and not "".join(cells[width:]).strip():
        return
    expected = f"the header has {width}" if layout.has_header else f"{layout.min_width} to {width} are expected"
    if layout.delimiter == "\t" and any(line.count('"') % 2 for line in lines[max(start - 1, 0) : start + 1]):
        advice = """If quoted cells span lines, set read_options: {quote: '"'}."""
    elif len(cells) > width:
        advice = "Quote values that contain the separator, and give each table its own file."
    else:
        advice = "Remove totals and notes, or set read_options: {null_padding: true} to read missing cells as blank."
    raise RecordError(start, f"has {len(cells)} cells, and {expected}. {advice}")


def is_quoted(marker: str, index: int, record_lines: list[str], split: Splitter, quote: str) -> bool:
    """The csv module does not report quoting, so this tests whether editing the quoted markers changes cell `index`."""
    changed = [line.replace(f"{quote}{marker}{quote}", f"{quote}_{marker}{quote}") for line in record_lines]
    return bool(quote) and next(split(changed))[1][index] != marker


def iterate_rows(lines: list[str], split: Splitter, layout: Layout, quote: str) -> Iterator[Row]:
    """The used columns of each record, with None for an empty cell or a null marker."""
    indexes = [layout.names.index(name) for name in layout.used_columns]
    id_indexes = [layout.names.index(name) for name in layout.id_columns]
    header_names = set(layout.used_columns) if layout.has_header and len(indexes) > 1 else None
    markers = set(layout.null_values)
    records = split(lines)
    end = next(records)[0] if layout.has_header else 0
    for next_end, cells in records:
        start, end = end, next_end
        if not "".join(cells).strip(" \t"):
            continue
        if header_names and header_names.issubset(cells) and list(map(cells.index, layout.used_columns)) != indexes:
            raise RecordError(start, "is a second header, with other columns. Give each table its own file.")
        check_record(cells, lines, start, layout)
        cells += [""] * (len(layout.names) - len(cells))
        for index in id_indexes:
            if cells[index] in markers and not is_quoted(cells[index], index, lines[start:end], split, quote):
                if layout.names[index] == layout.label_column:
                    raise NullMarkerLabelError(cells[index])
                cells[index] = ""
        yield [cells[index] or None for index in indexes]


def is_header(row: Row, names: list[str]) -> bool:
    return all((value or "").strip("\ufeff ") == name for value, name in zip(row, names, strict=True))


def convert_to_arrow(rows: Iterator[Row], layout: Layout, partition_values: Row) -> tuple[list[pa.Array], int]:
    """The rows in chunks, which take far less memory than Python lists, and the number of repeated headers dropped."""
    chunks, header_count = [], 0
    for batch in batched(rows, CHUNK_ROW_COUNT, strict=False):
        kept = [row for row in batch if not (layout.drops_repeated_header and is_header(row, layout.used_columns))]
        header_count += len(batch) - len(kept)
        chunks.append(pa.array([row + partition_values for row in kept], ROW_TYPE))
    return chunks, header_count


def parse_file(path: str, layout: Layout, options: Options, partition_keys: list[str]) -> tuple[list[pa.Array], int]:
    """Parse under the first quoting convention that fits every line, and append the path's partition values."""
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", read_text(path, layout.sheet, options))[layout.skip :]
    partitions = dict(re.findall(r"([^/=]+)=([^/=]*)(?=/)", path))
    errors = []
    for split in list_splitters(lines, layout, options):
        rows = iterate_rows(lines, split, layout, options.get("quote", '"'))
        try:
            result = convert_to_arrow(rows, layout, [unquote(partitions[key]) for key in partition_keys])
        except RecordError as error:
            errors.append(error)
            continue
        if unsupported := sorted(UNSUPPORTED_OPTIONS & options.keys()):
            raise InputError(f"read_options.{unsupported[0]} applies only to regular UTF-8 files, unlike {path}.")
        return result
    last_error = max(errors, key=lambda error: error.line_index)
    raise InputError(f"line {layout.skip + last_error.line_index + 1} of {path} {last_error.reason}")
