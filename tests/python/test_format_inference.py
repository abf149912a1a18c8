"""Decimal separators and date orders are inferred where one reading fits, and kept for later batches."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import Project
from input_reader import run_with_reader

DAY_FIRST, COMMA = {"date_order": "day_first"}, {"decimal_separator": ","}
# (column, values, stored parse options, parsed values or words of the error, parse options to store)
CASES = [
    ("rating", ["4,5", "3", "1.234,5"], {}, [4.5, 3, 1234.5], COMMA),
    ("rating", ["1,234.5", "2,000"], {}, [1234.5, 2000], {"decimal_separator": "."}),
    ("rating", ["4.5", "2.5", "3,5"], {}, [4.5, 2.5, None], {"decimal_separator": "."}),
    ("rating", ["1.234", "3"], {}, [1.234, 3], {}),
    ("rating", ["1,234", "3"], {}, "decimal_separator", {}),
    ("rating", ["1,234", "1.234"], COMMA, [1.234, 1234], COMMA),
    ("rating", ["−1.5", "(2.5)", "3-", "４", "(-1)"], {}, [-1.5, -2.5, -3, 4, None], {}),
    ("rating", ["4.5"], COMMA, [4.5], COMMA),
    ("event_time", ["13.01.2026 09:30", "2.1.2026"], {}, ["2026-01-13 09:30:00", "2026-01-02 00:00:00"], DAY_FIRST),
    ("event_time", ["12/13/10 1:05 PM"], {}, ["2010-12-13 13:05:00"], {"date_order": "month_first"}),
    ("event_time", ["2026/01/02 03:04:05"], {}, ["2026-01-02 03:04:05"], {"date_order": "year_first"}),
    ("event_time", ["2 Jan 2026", "2026-01-03"], {}, ["2026-01-02 00:00:00", "2026-01-03 00:00:00"], DAY_FIRST),
    ("event_time", ["1/1/2026"], {}, ["2026-01-01 00:00:00"], {}),
    ("event_time", ["1/2/2026"], {}, 'time_format to "%d/%m/%Y" (day first) or "%m/%d/%Y"', {}),
    ("event_time", ["13/01/26"], {}, "more than one date order", {}),
    ("event_time", ["13/1/2026", "1/13/2026"], {}, "mix date orders", {}),
    ("event_time", ["1/2/2026"], DAY_FIRST, ["2026-02-01 00:00:00"], DAY_FIRST),
    ("event_time", ["1/13/2026", "1/2/2026"], DAY_FIRST, "order of earlier batches", DAY_FIRST),
    ("event_time", ["1767614400000001", "1767614400000000501"], {}, ["2026-01-05 12:00:00.000001"] * 2, {}),
]


@pytest.mark.parametrize(
    ("target", "cases"),
    [
        ("duckdb", CASES),
        pytest.param("spark", [CASES[0], CASES[6], CASES[8], CASES[-1]], marks=pytest.mark.spark),
        pytest.param("spark", CASES, marks=[pytest.mark.spark, pytest.mark.slow]),
    ],
)
def test_inferred_formats(tmp_path, target, cases):
    def check(reader):
        for index, (column, values, stored_options, expected, expected_options) in enumerate(cases):
            path = tmp_path / f"{index}.parquet"
            ids = [str(row) for row in range(len(values))]
            pq.write_table(pa.table({"user_id": ids, "item_id": ids, "v": values}), path)
            opened = reader.open_input(path, stored_state={"parse_options": stored_options}, **{column: "v"})
            assert opened["state"]["parse_options"] == expected_options, values
            if isinstance(expected, str):
                assert expected in reader.get_error(reader.select_rows, opened), values
            else:
                assert [value for _, _, value in reader.select_rows(opened)] == expected, values

    run_with_reader(Project(tmp_path, target), check)


def test_a_few_odd_values_are_only_unreadable(project):
    def check(reader):
        for column, common, odd in [
            ("event_time", "2026-01-02", "1/2/2026"),
            ("event_time", "13/1/2026", "1/13/2026"),
            ("rating", "3", "1,234"),
        ]:
            rows = reader.read_file("user_id;item_id;v\n" + f"a;b;{common}\n" * 200 + f"a;b;{odd}\n", **{column: "v"})
            assert [value is None for _, _, value in rows] == [False] * 200 + [True]

    run_with_reader(project, check)


def test_where_sees_inferred_formats(project):
    def check(reader):
        content = "user_id;item_id;Price;Day\n1;a;2,5;13.01.2026\n2;a;0,5;13.01.2026\n3;a;2,5;02.01.2026\n"
        assert reader.read_file(content, where="Price > 1 and Day > '2026-01-10'") == [("1", "a")]
        header_only = "user_id;item_id;Price;Day;Gift\n"
        assert reader.read_file(header_only, where="2 * Price > user_id and Day < now() and not Gift") == []
        assert reader.read_file(header_only + "1;a;;;\n", where="coalesce(lower(Gift), '') = ''") == [("1", "a")]
        assert "date order" in reader.get_error(reader.read_file, content.replace("13.", "12."), where="Day > now()")

    run_with_reader(project, check)
