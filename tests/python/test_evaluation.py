"""The metrics, against scikit-learn's on the lists that a project serves when it has only the training events."""

import hashlib
import random
from collections import Counter, defaultdict
from datetime import timedelta

import numpy as np
import pytest
from harness import Project, assert_same_rows
from logs import START, random_log
from oracle import Oracle
from sklearn import metrics

K = 5
EVALUATION = ["--select", "+tag:evaluation"]
TABLES = {
    "user_cf": "recommendations",
    "item_cf": "item_based_recommendations",
    "friend_cf": "friend_recommendations",
    "top_picks": "top_picks",
}
CUT = START + timedelta(days=22)
ROWS = [*random_log(random.Random(4), events=500, items=40), ("late", "new", 5.0, CUT + timedelta(days=1))]
BEFORE, AFTER = [row for row in ROWS if row[3] <= CUT], [row for row in ROWS if row[3] > CUT]


def set_friends(project):
    links = [(f"u{user}", f"u{(user * 7 + step) % 40}") for user in range(30) for step in (1, 2)]
    return project.set(friends=project.write("links", links, ["user_id", "friend_id"]))


def compute_library_metrics(lists, relevant, training_items):
    """scikit-learn ranks by score. Blanks pad a short list, so that nothing else enters its first K."""
    rows = []
    for user, relevant_items in relevant.items():
        shown = (lists.get(user, []) + [None] * K)[:K]
        truth = [item in relevant_items for item in [*shown, *(set(relevant_items) - set(shown))]]
        scores, hits = -np.arange(len(truth)), sum(truth[:K])
        chosen = np.arange(len(truth)) < K
        precision_at_hits = metrics.average_precision_score(truth[:K], scores[:K]) * hits if hits else 0
        recall, precision = metrics.recall_score(truth, chosen), metrics.precision_score(truth, chosen)
        ndcg = metrics.ndcg_score([truth], [scores], k=K)
        rows.append((recall, precision, ndcg, precision_at_hits / min(K, len(relevant_items)), hits > 0))
    coverage = len({item for user in relevant for item in lists.get(user, [])}) / training_items
    return (K, *map(float, np.mean(rows, axis=0)), coverage, len(relevant))


def compute_expected_metrics(directory, engine, training, held_out):
    served = set_friends(Project(directory, engine=engine).set_events(training))
    served.set(**{module: {"recommendations": K} for module in TABLES}).run()
    lists = {method: defaultdict(list) for method in [*TABLES, "popularity"]}
    for method, table in TABLES.items():
        for user, _, item in served.read_table(table, "user_id, rank, item_id"):
            lists[method][user].append(item)
    oracle, items = Oracle(training, {}), {row[1] for row in training}
    likes = Counter(item for liked in oracle.liked.values() for item in liked)
    for user, seen in oracle.seen.items():
        lists["popularity"][user] = sorted(items - set(seen), key=lambda item: (-likes[item], item))[:K]
    relevant = Oracle(held_out, {}).liked
    return sorted((method, *compute_library_metrics(lists[method], relevant, len(items))) for method in lists)


@pytest.fixture(scope="module")
def split_by_time(tmp_path_factory):
    return compute_expected_metrics(tmp_path_factory.mktemp("served"), "sql", BEFORE, AFTER)


def test_holdout_after_equals_the_library_and_builds_no_served_table(tmp_path, split_by_time):
    project = set_friends(Project(tmp_path, engine="sql").set_events(ROWS))
    project.set(evaluation={"k": K, "holdout_after": str(CUT)}).run(*EVALUATION)
    assert_same_rows(project.read_table("recommender_metrics"), split_by_time)
    assert not {name.split(".")[1] for name in project.list_tables()} & set(TABLES.values())


def test_a_test_input_is_held_out_even_where_the_events_have_it_too(tmp_path, split_by_time):
    project = set_friends(Project(tmp_path, engine="sql").set_events(ROWS))
    test = project.write("test", AFTER, ["who", "item_id", "rating", "at"])
    project.set(evaluation={"k": K, "test": {"from": test, "user_id": "who", "rating": "rating", "event_time": "at"}})
    project.run(*EVALUATION)
    assert_same_rows(project.read_table("recommender_metrics"), split_by_time)

    project.set_events(BEFORE).run(*EVALUATION)
    assert_same_rows(project.read_table("recommender_metrics"), split_by_time)


def test_holdout_share_draws_by_hash_and_leaves_served_tables_whole(tmp_path):
    held = set()
    for user, items in Oracle(ROWS, {}).liked.items():
        drawn = sorted(items, key=lambda item, user=user: hashlib.md5(f"{user}:{item}".encode()).hexdigest())
        held |= {(user, item) for item in drawn[: len(items) // 4]}
    training, held_out = ([row for row in ROWS if (row[:2] in held) == is_held] for is_held in (False, True))
    project = set_friends(Project(tmp_path, engine="sql").set_events(ROWS))
    project.set(evaluation={"k": K, "holdout_share": 0.25}).run()
    expected = compute_expected_metrics(tmp_path / "served", "sql", training, held_out)
    assert_same_rows(project.read_table("recommender_metrics"), expected)
    assert_same_rows(project.read_table("recommendations"), Oracle(ROWS, {}).user_cf()["recommendations"])


def compute_task_results(lists, seen, held_out):
    """Recall, NDCG and the half-width of its interval for each task, by the definitions in docs/evaluation.md."""
    results = {}
    for task, counts in {"new": [False], "repeat": [True], "all": [False, True]}.items():
        scores = []
        for user in seen.keys() & held_out.keys():
            relevant = {item for item in held_out[user] if (item in seen[user]) in counts}
            shown = [item for item in lists[user] if (item in seen[user]) in counts][:K]
            if relevant:
                gain = sum(1 / np.log2(index + 2) for index, item in enumerate(shown) if item in relevant)
                ideal = sum(1 / np.log2(index + 2) for index in range(min(K, len(relevant))))
                scores.append((len(relevant & set(shown)) / len(relevant), gain / ideal))
        recall, ndcg = np.mean(scores, axis=0)
        margin = 1.96 * np.std(scores, axis=0, ddof=1)[1] / len(scores) ** 0.5
        results[task] = (float(recall), float(ndcg), float(max(ndcg - margin, 0)), float(ndcg + margin), len(scores))
    return results


def test_tasks_baselines_and_history(tmp_path):
    modules = {name: {"enabled": False} for name in ["user_cf", "item_cf"]}
    served = Project(tmp_path / "served", engine="sql").set_events(BEFORE)
    served.set(top_picks={"exclude": "none", "recommendations": 5 * K}).run("--select", "+tag:top_picks")
    oracle, lists = Oracle(BEFORE, {}), {"top_picks": defaultdict(list), "user_frequency": {}}
    for user, _, item in served.read_table("top_picks", "user_id, rank, item_id"):
        lists["top_picks"][user].append(item)
    likes = Counter(item for liked in oracle.liked.values() for item in liked)
    event_counts = Counter(event[:2] for event in {(user, item, time) for user, item, _, time in BEFORE})
    for user in oracle.seen:
        order = sorted({row[1] for row in BEFORE}, key=lambda item: (-event_counts[user, item], -likes[item], item))
        lists["user_frequency"][user] = order[:K]

    project = Project(tmp_path, engine="sql").set_events(ROWS).set(top_picks={"exclude": "none"}, **modules)
    project.set(evaluation={"k": K, "holdout_after": str(CUT)}).run(*EVALUATION)
    rows = project.read_table("evaluation_results", "method, task, recall, ndcg, ndcg_low, ndcg_high, users")
    assert [row[1] for row in rows if row[0] == "popularity"] == ["all", "new"]
    for method in lists:
        results = compute_task_results(lists[method], oracle.seen, Oracle(AFTER, {}).liked)
        tasks = ["all", "new", "repeat"] if method == "top_picks" else ["all", "repeat"]
        assert_same_rows([row[1:] for row in rows if row[0] == method], [(task, *results[task]) for task in tasks])

    project.run(*EVALUATION).set_events(ROWS[1:]).run(*EVALUATION)
    assert project.query("select count(distinct evaluated_at) from evaluation_results") == [(2,)]


def test_only_held_out_target_events_decide_what_counts(project):
    day = timedelta(days=1)
    rows = [(user, "x", 3.0, CUT - 20 * day, "buy") for user in "abcd"] + [
        (user, "z", 3.0, CUT, "buy") for user in "abcd"
    ]
    rows += [("a", "x", 1.0, CUT + day, "buy"), ("b", "y", 3.0, CUT + day, "view")]
    rows += [("c", "y", 3.0, CUT + day, "buy"), ("d", "y", 3.0, CUT + 30 * day, "buy")]
    columns = ["user_id", "item_id", "rating", "event_time", "event_type"]
    events = {"from": project.write("events", rows, columns), **{column: column for column in columns[2:]}}
    events |= {"repeats": "max", "min_rating": 2, "target_events": ["buy"], "history_days": 5}
    project.set(events=events, evaluation={"holdout_after": str(CUT)}, runtime={"engine": "sql"}).run(*EVALUATION)
    assert project.read_table("recommender_metrics", "distinct users") == [(2,)]


def test_changing_only_held_out_events_changes_no_list(project):
    def read_lists(held_out_rows):
        project.set_events(BEFORE + held_out_rows).run(*EVALUATION)
        return project.query("""
            select method, user_id, rank, item_id from main_state.evaluated_lists
            join main_state.user_ids using (user_key) join main_state.item_ids using (item_key) order by all""")

    set_friends(project).set(clusters={"enabled": True}, top_picks={"exclude": "none"})
    project.set(evaluation={"k": K, "holdout_after": str(CUT)})
    expected = read_lists(AFTER)
    assert {row[0] for row in expected} >= {*TABLES, "clusters", "popularity", "user_frequency"}
    project.database.unlink()
    other_rows = random_log(random.Random(5), 200, users=50, items=60)
    assert read_lists([(*row[:3], row[3] + timedelta(days=23)) for row in other_rows]) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"holdout_share": 0.2, "holdout_after": "2026-01-05"}, "only one of"),
        ({"holdout_after": "05/01/2026"}, "must be a time"),
        ({"holdout_after": "2030-01-01"}, "holds out no liked item"),
    ],
)
def test_a_bad_holdout_is_refused(project, settings, message):
    assert message in project.set_events(ROWS).set(evaluation=settings).run_expecting_failure(*EVALUATION)


@pytest.mark.spark
@pytest.mark.slow
def test_spark_agrees_with_duckdb_on_every_method(tmp_path):
    """One run takes every kernel, and the SQL of every method, through Spark."""
    results = []
    for target in ("duckdb", "spark"):
        project = set_friends(Project(tmp_path / target, target).set_events(ROWS))
        project.set(clusters={"enabled": True}, evaluation={"k": K, "holdout_after": str(CUT)}).run(*EVALUATION)
        results.append(project.read_table("recommender_metrics"))
    assert len(results[0]) == 6
    assert_same_rows(*results)
