"""Real logs against the oracle: MovieLens small (GroupLens) and Online Retail (Chen, Sain and Guo)."""

from datetime import datetime, timedelta

import duckdb
import pytest
from harness import Project, assert_same_rows, get_public_data_path
from logs import ITEM_CF, USER_CF, assert_equals_oracle
from oracle import Oracle

SLOW = pytest.mark.slow
TABLES = ["neighbors", "recommendations", "user_consumed"]
RETAIL = {"event_time": "event_time", "where": "quantity > 0"}


def use_movielens(project):
    path = get_public_data_path("movielens_small/ratings.csv")
    columns = {"user_id": "userId", "item_id": "movieId", "rating": "rating", "event_time": "timestamp"}
    project.set(events={"from": path, **columns})
    return duckdb.execute(
        f"select userId::text, movieId::text, rating, epoch_ms(timestamp * 1000) from '{path}'"
    ).fetchall()


@pytest.mark.parametrize("target", ["duckdb", pytest.param("spark", marks=[pytest.mark.spark, SLOW])])
def test_movielens(tmp_path, target):
    project = Project(tmp_path, target)
    rows = use_movielens(project)
    if target == "spark":
        project.set(events={"from": project.write("ratings", rows, ["userId", "movieId", "rating", "timestamp"])})
    assert_equals_oracle(project.run("--select", "neighbors+"), rows)


@pytest.mark.parametrize(
    "measure",
    ["pearson", "loglikelihood"]
    + [pytest.param(name, marks=SLOW) for name in ["cosine", "euclidean", "tanimoto", "cityblock", "cooccurrence"]],
)
def test_movielens_items(project, measure):
    """Brute force over all pairs is too slow, so this checks every 40th item's list, and all recommendations."""
    rows = use_movielens(project)
    project.set(item_cf={"similarity": measure, "use_ratings": measure in ("pearson", "euclidean"), "neighbors": 20})
    oracle, some = Oracle(rows, project.settings), set(sorted({row[1] for row in rows})[::40])
    neighbors = project.run(*ITEM_CF).read_table("item_neighbors")
    assert_same_rows([row for row in neighbors if row[0] in some], oracle.item_neighbors(only=some))
    assert_same_rows(project.read_table("item_based_recommendations"), oracle.item_based_recommendations(neighbors))


@SLOW
@pytest.mark.parametrize("target", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def test_online_retail(tmp_path, target):
    project = Project(tmp_path, target)
    path = get_public_data_path("online_retail.parquet")
    rows = duckdb.execute(f"""
        select user_id, trim(item_id), 1, event_time from '{path}' where quantity > 0 and user_id is not null
    """).fetchall()
    assert_equals_oracle(project.set(events={"from": path, **RETAIL}).run("--select", "neighbors+"), rows)


@SLOW
@pytest.mark.parametrize("mode", [{}, {"loaded_at": "event_time"}], ids=["mirrored", "loaded_at"])
def test_online_retail_replayed_equals_one_rebuild(tmp_path, mode):
    path, so_far = get_public_data_path("online_retail.parquet"), tmp_path / "so_far.parquet"
    rebuilt = Project(tmp_path / "rebuilt").set(events={"from": path, **RETAIL}).run(*USER_CF)
    replayed = Project(tmp_path / "replayed").set(events={"from": str(so_far), **RETAIL, **mode})
    months = [datetime(2011, month, 1) for month in range(1, 12)]
    for end in months + [datetime(2011, 11, 26) + timedelta(days=day) for day in range(15)]:
        # With loaded_at, the input holds only 40 days: the rest of the history is in state.
        start = end - timedelta(days=40 if mode else 400)
        duckdb.execute(f"copy (from '{path}' where event_time >= '{start}' and event_time < '{end}') to '{so_far}'")
        replayed.run(*USER_CF)
    assert replayed.query("select sum(lists_refilled) from run_log")[0][0] > 0
    for table in TABLES:
        summary = f"select count(*), sum(hash(t)) from {table} as t"
        assert replayed.query(summary) == rebuilt.query(summary)
