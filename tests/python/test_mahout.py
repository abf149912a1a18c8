"""Cases from the unit tests of Apache Mahout 0.13.0, through the real models, and Mahout's file formats."""

import json
import math
from pathlib import Path

import pytest
from harness import Project
from logs import ITEM_CF

CASES = [json.loads(line) for line in Path(__file__).with_name("mahout_filtering_cases.jsonl").read_text().splitlines()]
ITEM_NEIGHBORS = ["--select", "+item_neighbors"]


def cases(kind):
    return [pytest.param(case, id=case["id"]) for case in CASES if case["kind"] == kind]


def similarity_of_a_and_b(project):
    return project.query("select similarity from item_neighbors where item_id = 'a' and neighbor_id = 'b'")[0][0]


@pytest.mark.parametrize("case", cases("vector_similarity"))
def test_similarity(project, case):
    given = case["input"]
    rows = [(str(user), item, float(value)) for item in "ab" for user, value in enumerate(given[item]) if value]
    rows += [(str(user), "filler", 1.0) for user in range(given["numberOfColumns"])]
    project.set_events(rows).set(item_cf={"similarity": given["similarity"], "use_ratings": True}).run(*ITEM_NEIGHBORS)
    assert similarity_of_a_and_b(project) == pytest.approx(case["expected"], abs=case["tolerance"])


@pytest.mark.parametrize("case", cases("llr"))
def test_log_likelihood(project, case):
    baskets = ["ab", "a", "b", "z"]
    rows = [
        (f"{basket}{n}", item)
        for basket, k in zip(baskets, case["input"], strict=True)
        for n in range(k)
        for item in basket
    ]
    project.set_events(rows).set(item_cf={"similarity": "loglikelihood"}).run(*ITEM_NEIGHBORS)
    assert 1 / (1 - similarity_of_a_and_b(project)) - 1 == pytest.approx(case["expected"], abs=case["tolerance"])


@pytest.mark.parametrize("case", cases("aggregate"))
def test_aggregation(project, case):
    """The score is a ratio, so co-occurrence counts of ten times the case's similarities stand in for them."""
    rows = []
    for position, entry in enumerate(case["input"]["history"]):
        rows.append(("me", f"history{position}", float(entry["pref"])))
        for item, similarity in entry["sims"].items():
            for n in range(round(10 * similarity)):
                rows += [(f"{position}-{item}-{n}", shared, 1.0) for shared in (item, f"history{position}")]
    item_cf = {
        "similarity": "cooccurrence",
        "use_ratings": True,
        "recommendations": case["input"]["numRecommendations"],
    }
    project.set_events(rows).set(item_cf=item_cf).run(*ITEM_CF)
    found = project.query("select item_id, score from item_based_recommendations where user_id = 'me' order by rank")
    assert found == [(str(item), pytest.approx(score, abs=case["tolerance"])) for item, score in case["expected"]]


def analysis(project, name):
    project.dbt("show", "--select", name, "--limit", "-1")
    return [tuple(row) for row in project.result.results[0].agate_table]


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_files_in_and_out(tmp_path, delimiter):
    [case] = [case for case in CASES if case["kind"] == "item_similarity_job"]
    project = Project(tmp_path, engine="sql" if delimiter == "," else "udf")
    path = project.write_text(
        "prefs.txt", "".join(delimiter.join(map(str, row)) + "\n" for row in case["input"]["prefs"])
    )
    project.set(events={"from": path, "read_options": {"header": False}, "rating": 3}, item_cf={"use_ratings": True})
    lines = [line.split("\t") for (line,) in analysis(project.run(*ITEM_CF), "mahout_similarities")]
    assert [[int(a), int(b), float(value)] for a, b, value in lines] == [
        [a, b, pytest.approx(value, abs=case["tolerance"])] for a, b, value in case["expected"]
    ]


@pytest.mark.parametrize("target", ["duckdb", pytest.param("spark", marks=[pytest.mark.spark, pytest.mark.slow])])
def test_analyses(tmp_path, target):
    project = Project(tmp_path, target)
    baskets = {"ann": ["9", "10"], "bob": ["9", "10", "11"], "cy": ["10", "11"], "di": ["9", "12"]}
    project.set_events([(user, item) for user, items in baskets.items() for item in items]).run(*ITEM_CF)
    from_nine, from_ten = 1 / math.sqrt(6), 2 / math.sqrt(6)
    assert analysis(project, "mahout_recommendations")[0] == (
        f"ann\t[11:{from_nine + from_ten:.12f},12:0.57735026919]",
    )
    assert ("9\t10\t0.6666666666666666",) in analysis(project, "mahout_similarities")
    why = [(row[2], float(row[4])) for row in analysis(project, "why_recommended") if row[:2] == ("ann", "11")]
    assert why == [("10", pytest.approx(2 / 3)), ("9", pytest.approx(1 / 3))]
    assert [row[1] for row in analysis(project, "also_liked") if row[0] == "9"] == ["10", "12", "11"]
