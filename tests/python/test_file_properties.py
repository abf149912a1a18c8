"""Each non-blank line of a generated file ends up in a row, or the file is refused with its line number."""

import csv
import io
import random
import re

import pytest
from dbt_common.exceptions import DbtRuntimeError
from input_reader import run_with_reader

FRAGMENTS = ["a", "b c", "é", '"', '""', ",", ";", "\t", "|", "'", "#", "\\", "NA", "\n", "\r\n", "\r", " "]
TITLES = ["Export", "", "a,b;c", '"Report"', '"Open quote', '# 5" disks', "  "]
LINE_ENDS = ["\n", "\r\n", "\r"]
KEYS = {"name": "documents", "label": "label"}
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]
FILE_COUNT = 60


def generate_text(generator, fragments):
    return "".join(generator.choices(fragments, k=generator.randrange(5)))


def join_records(generator, records):
    """Records with titles above them, blank lines between them, and one kind of line end or several."""
    line_ends = generator.sample(LINE_ENDS, generator.choice([1, 1, 2]))
    lines = generator.choices(TITLES, k=generator.choice([0, 0, 1, 3]))
    for record in records:
        lines += [record, *generator.choices(["", "", " "], k=generator.random() < 0.1)]
    return generator.choice(["", "\ufeff"]) + "".join(line + generator.choice(line_ends) for line in lines)


@pytest.mark.parametrize("seed", SEEDS)
def test_valid_files_give_their_rows(project, seed):
    def check(reader):
        generator, native_count = random.Random(seed), 0
        for _ in range(FILE_COUNT):
            delimiter, quoting = generator.choice(",;\t|"), generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            # A tab-separated cell cannot span lines.
            fragments = [part for part in FRAGMENTS if delimiter != "\t" or part not in LINE_ENDS]
            rows = [(f"id{index}", generate_text(generator, fragments), "x") for index in range(generator.randrange(9))]
            order, records = generator.sample(range(4), 4), []
            for row in [("doc_id", "text", "label"), *rows]:
                cells = [*row, "n" + generate_text(generator, fragments if records else ["ote"])]
                csv.writer(output := io.StringIO(), delimiter=delimiter, quoting=quoting).writerow(
                    cells[i] for i in order
                )
                records.append(output.getvalue().removesuffix("\r\n"))
            content = join_records(generator, records)
            opened = reader.open_input(reader.write_files({"a.csv": content}), **KEYS)
            native_count += "read_csv" in opened["rows"]
            assert reader.select_rows(opened) == [(key, text or None, label) for key, text, label in rows], repr(
                content
            )
        assert 0.2 < native_count / FILE_COUNT < 0.8, "both parsers must be exercised"

    run_with_reader(project, check)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_line_of_a_malformed_file_is_lost(project, seed):
    def check(reader):
        generator, error_count = random.Random(seed), 0
        for _ in range(FILE_COUNT):
            delimiter = generator.choice(",;\t")
            fragments = ["a", "b c", " ", '"', '"', "\\", "#"] * 4 + [delimiter]
            lines = [
                delimiter.join(
                    [f"<{index}>", generate_text(generator, fragments), generator.choice(["x"] * 9 + ['x"'])]
                )
                for index in range(generator.randrange(1, 7))
            ]
            content = join_records(generator, [delimiter.join(["doc_id", "text", "label"]), *lines])
            try:
                rows = reader.read_file(content, **KEYS)
            except DbtRuntimeError as error:
                assert re.match(r"Kindred: kindred_documents: line \d+ of", error.msg), repr(content)
                error_count += 1
                continue
            assert sorted(re.findall(r"<\d>", str(rows))) == [f"<{index}>" for index in range(len(lines))], repr(
                content
            )
            # Lines may merge only inside a quoted cell, which a tab-separated file cannot have.
            assert len(rows) == len(lines) or (delimiter != "\t" and re.search(f'{delimiter} ?"', content)), repr(
                content
            )
        assert 0.1 < error_count / FILE_COUNT < 0.9, "both outcomes must be exercised"

    run_with_reader(project, check)
