"""Files as people save them give the clean file's rows, or a message that names the cause."""

import gzip
import json

import pytest
from intake import INTAKE, read

CLEAN = "user_id,item_id,rating\n007,a,4.5\n7,#b,3\nO'Neil,a,1\n"
ROWS = [("007", "a", 4.5), ("7", "#b", 3), ("O'Neil", "a", 1)]
RATED = "user_id, item_id, rating"


def save(project, name, content, **keys):
    path = project.directory / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return project.set(events={"from": str(path), "rating": "rating", **keys})


def test_an_irregular_file_is_read_by_a_whole_run(project):
    content = "Ratings export,,\n\n" + CLEAN.replace("\n7", "\r\n  \n,,\n7") + "NA,a,2\n" + CLEAN
    assert read(save(project, "events.csv", content), RATED) == ROWS
    log = save(project, "events.csv", CLEAN + "erased_user,a,2,3\n").run_expecting_failure(*INTAKE)
    assert "line 5 of" in log and "erased_user" not in log


def test_read_options_and_compression(project):
    content = CLEAN.replace(",", ";").replace(".", ",").replace("Neil", "Néil").encode("latin-1")
    options = {"decimal_separator": ",", "encoding": "latin-1"}
    save(project, "events.csv.gz", gzip.compress(content), read_options=options, where="rating != 3")
    assert read(project, RATED) == [("007", "a", 4.5), ("O'Néil", "a", 1)]


def test_mahout_files_have_no_header_and_sometimes_no_value(project):
    for delim in ",\t":
        content = "1,10\n1,11,4.0\n\n02,10\n".replace(",", delim)
        save(project, "input/part-r-00000", content, rating=3, blank_rating=1, read_options={"header": False})
        project.write_text("input/_SUCCESS", "")
        project.set(events={"from": str(project.directory / "input")})
        assert read(project, RATED) == [("02", "10", 1), ("1", "10", 1), ("1", "11", 4)]
    assert "header: false" in save(project, "a.csv", content, rating=3, read_options={}).run_expecting_failure(*INTAKE)


def test_where_sees_numbers_text_and_times(project):
    lines = [
        "CustomerID,StockCode,Invoice,Quantity,Price,Day,Gift",
        "007,kept,1,10,2.5,13/01/2026,false",
        "007,returned,2,-1,2.5,13/01/2026,false",
        "007,unknown,3,n/a,2.5,13/01/2026,false",
        "007,cheap,4,1,0.5,13/01/2026,false",
        "007,old,5,1,2.5,31/12/2025,false",
        "007,test,90,1,2.5,13/01/2026,false",
        "007,gift,6,1,2.5,13/01/2026,true",
        "7,staff,7,1,2.5,13/01/2026,false",
    ]
    where = "Quantity > 0 and 2 * Price > 1 and Invoice not like '9%' and Day >= '2026-01-01' and not Gift"
    keys = {"user_id": "CustomerID", "item_id": "StockCode", "event_time": "Day", "time_format": "%d/%m/%Y"}
    save(project, "orders.csv", "\n".join(lines), rating=None, where=where + " and CustomerID != '7'", **keys)
    assert read(project) == [("007", "kept", None, "2026-01-13 00:00:00")]


def test_json_lines_in_partition_directories(project):
    days = {
        "20260101": [{"user_id": "007", "item_id": 2**63 - 1, "rating": 4, "page": {"kind": "shop"}}],
        "20260102": [
            {"rating": "2.5", "item_id": "2026-01-01", "user_id": 7.0, "page": {"kind": "shop"}},
            {"user_id": 8, "item_id": 1, "rating": 1, "page": {"kind": "admin"}},
            {"item_id": 1, "rating": 1, "page": {"kind": "shop"}},
        ],
    }
    for day, records in days.items():
        save(project, f"log/dt={day}/part.jsonl", "\n".join(map(json.dumps, records)))
        project.set(events={"from": str(project.directory / "log"), "loaded_at": "dt", "where": "page.kind = 'shop'"})
        rows = read(project, RATED)
    assert rows == [("007", str(2**63 - 1), 4), ("7", "2026-01-01", 2.5)]


def test_globs(project):
    save(project, "a.csv", "")
    save(project, "b.csv", CLEAN)
    save(project, "c.csv", "rating;item_id;user_id;note\n2;c;1e3;new\n").set(
        events={"from": f"{project.directory}/*.csv"}
    )
    assert read(project, RATED) == sorted([*ROWS, ("1e3", "c", 2)])
    project.write_text("d.csv", "customer,item_id,rating\n1,a,1\n")
    assert "d.csv" in project.run_expecting_failure(*INTAKE)

    project.set(events={"from": f"{project.directory}/*.parquet"})
    assert "no file matches" in project.run_expecting_failure(*INTAKE)
    project.write("a", [(7, 1, 4)], ["user_id", "item_id", "rating"])
    project.write("b", [("007", 1.0, 3.5)], ["user_id", "item_id", "rating"])
    assert read(project, RATED) == [("007", "1", 3.5), ("7", "1", 4)]


@pytest.mark.parametrize("name", ["forgotten_users", "recipients", pytest.param("exclusions", marks=pytest.mark.slow)])
def test_a_list_never_silently_names_nobody(project, name):
    selection = [*INTAKE, "+recipients", "+exclusions"]
    save(project, "events.csv", CLEAN).set(**{name: str(project.directory / "list.csv")})
    assert "no file matches" in project.run_expecting_failure(*selection)
    for content, cause in [("", "is empty"), ("007,a\n", "no column"), ("user_id,item_id\n,a\n", "no user_id in any")]:
        project.write_text("list.csv", content)
        assert cause in project.run_expecting_failure(*selection)
    for content, line in [("", "has no rows"), ("7,a\n7.0,a\n07,a\n", f"1 user_id values in kindred_{name} match no")]:
        project.write_text("list.csv", "user_id,item_id\n" + content)
        assert line in project.run(*selection).log


def test_a_bar_in_a_list_without_header_is_not_guessed_at(project):
    path = project.write_text("list.csv", "auth0|7\nauth0|8\n")
    save(project, "events.csv", CLEAN).set(forgotten_users={"from": path, "read_options": {"header": False}})
    assert "read_options.delim" in project.run_expecting_failure(*INTAKE)
