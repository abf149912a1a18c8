"""Learning the weights of top_picks from made-up shop logs: what is learned, when, and from which events."""

import random
from datetime import timedelta

import pytest
from harness import Project
from logs import START
from test_top_picks import LIST_COLUMNS, TOP_PICKS, set_typed_events

LAST_DAY = START + timedelta(days=40)


def generate_shop_log(seed, user_count=200):
    """A `cart` is followed by a purchase within days. A `return` is as frequent, and never is."""
    rng, rows = random.Random(seed), []
    for user in range(user_count):
        for _ in range(25):
            item, time = (
                str(user % 4 + 4 * int(30 * rng.random() ** 2)),
                START + timedelta(hours=rng.randrange(-96, 960)),
            )
            event_type = rng.choice(["view", "view", "cart", "return"])
            rows.append((f"u{user}", item, 1.0, time, event_type))
            if event_type == "cart":
                rows.append((f"u{user}", item, 1.0, time + timedelta(days=rng.randint(2, 6)), "buy"))
    return [row for row in rows if row[3] < LAST_DAY] + [("u0", "0", 1.0, LAST_DAY + timedelta(hours=1), "view")]


def set_up_shop(project, rows):
    set_typed_events(project, rows, target_events=["buy"])
    return project.set(top_picks={"exclude": "none", "recommendations": 5})


def read_results(project):
    return project.read_table("top_picks", LIST_COLUMNS), project.read_table("ranker_weights")


def get_outcomes(project):
    return {result.node.name: result.message for result in project.result}


def test_learns_which_event_type_predicts_a_purchase(project):
    rows = generate_shop_log(0)
    holdout_start = LAST_DAY - timedelta(days=4)
    purchases = {row[:2] for row in rows if row[3] > holdout_start and row[4] == "buy"}
    set_up_shop(project, [row for row in rows if row[3] <= holdout_start]).run(*TOP_PICKS)
    assert "learned its weights" in project.log
    weights = dict(project.query("select event_type, weight from ranker_weights where is_learned"))
    assert weights["cart"] > max(weights["return"], weights["view"]) + 1

    learned_hits = purchases.intersection(project.query("select user_id, item_id from top_picks where rank = 1"))
    project.set(runtime={"engine": "sql"}).run(*TOP_PICKS)
    built_in_hits = purchases.intersection(project.query("select user_id, item_id from top_picks where rank = 1"))
    assert len(learned_hits) > 1.5 * len(built_in_hits) > 0


def test_a_run_within_a_period_rescores_changed_users_and_equals_a_rebuild(project, tmp_path):
    def run_with_inputs(target_project, *arguments):
        items = [(item, *rules.get(item, (True, 1.0, None))) for item in [*map(str, range(120)), "new_item", "rare"]]
        columns = ["available", "boost", "pinned_rank"]
        catalog = target_project.write("items", items, ["item_id", *columns])
        set_up_shop(target_project, rows).set(
            items={"from": catalog} | {column: column for column in columns},
            exclusions=target_project.write("exclusions", exclusions, ["user_id", "item_id"]),
        )
        return get_outcomes(target_project.run(*TOP_PICKS, *arguments))

    def assert_equals_rebuild():
        run_with_inputs(rebuilt, "--full-refresh")
        assert read_results(project) == read_results(rebuilt)

    # Another database numbers its keys differently.
    rebuilt = Project(tmp_path / "rebuilt")
    rows = [*generate_shop_log(1), ("u4", "rare", 1.0, START, "view")]
    exclusions, rules = [("u1", "1")], {"119": (True, 1.0, 2)}
    run_with_inputs(project)
    [(first_pick,)] = project.query("select item_id from top_picks where user_id = 'u9' and rank = 1")
    time = LAST_DAY + timedelta(hours=3)
    exclusions += [("u9", first_pick)]
    rows += [("u7", "unlisted_item", 1.0, time, "buy"), ("u8", "new_item", 1.0, time, "cart")]
    rows += [("new_user", "5", 1.0, time, "view")]
    outcomes = run_with_inputs(project)
    assert outcomes["top_picks"] == "PATCHED 4"
    assert {outcomes[name] for name in ("item_graph", "item_features", "ranker_weights")} == {"UNCHANGED"}

    # Only the items of u4's group, a quarter of the users, link to `rare`.
    rules |= {"rare": (False, 1.0, None)}
    assert 0 < int(run_with_inputs(project)["top_picks"].removeprefix("PATCHED ")) < 60
    assert_equals_rebuild()
    assert project.query("select count(*) from top_picks where item_id = '0'") != [(0,)]
    rules |= {"1": (True, 1e3, None), "0": (False, 1.0, None), "119": (True, 1.0, None)}
    assert run_with_inputs(project)["ranker_weights"] == "UNCHANGED"
    assert_equals_rebuild()
    assert project.query("select count(*) from top_picks where item_id = '0'") == [(0,)]

    rows += [("u2", "3", 1.0, time + timedelta(days=1), "buy")]
    assert run_with_inputs(project)["ranker_weights"] == "WRITTEN"
    rows = [row for row in rows if row[0] != "u3"]
    assert run_with_inputs(project)["ranker_weights"] == "WRITTEN"
    assert_equals_rebuild()


def test_events_in_a_label_window_change_no_training_candidate(project):
    def read_training_state():
        candidates = project.query("""
            select user_id, item_id, score, item_converters_7d
            from (from main_state.graph_candidates union all by name from main_state.popular_candidates)
            left join main_state.item_features using (snapshot, item_key)
            join main_state.user_ids using (user_key) join main_state.item_ids using (item_key)
            where snapshot = 1 order by all""")
        return candidates, project.query("select * from main_state.ranker_labels where snapshot = 1 order by all")

    rows = sorted({row[:1] + row[3:]: row for row in generate_shop_log(2, user_count=60)}.values())
    set_up_shop(project, rows).run(*TOP_PICKS)
    candidates, labels = read_training_state()
    [(cutoff,)] = project.query("select make_timestamp(cutoff) from main_state.ranker_snapshots where snapshot = 1")
    set_up_shop(project, [(row[0], "7", *row[2:]) if row[3] > cutoff else row for row in rows]).run(*TOP_PICKS)
    changed_candidates, changed_labels = read_training_state()
    assert changed_labels != labels and changed_candidates == candidates != []


def test_held_out_events_change_no_evaluated_list(tmp_path):
    holdout_start, rows = LAST_DAY - timedelta(days=4), generate_shop_log(3)
    training = [row for row in rows if row[3] <= holdout_start]
    # The added ids sort first, which shifts every key.
    other_holdout = [(f"u{user}", f"-{user % 9}", 1.0, LAST_DAY, "buy") for user in range(-50, 200)]
    lists = []
    for name, events in {"original": rows, "changed": training + other_holdout}.items():
        project = set_up_shop(Project(tmp_path / name), events).set(
            evaluation={"holdout_after": str(holdout_start), "k": 5}
        )
        project.set(user_cf={"enabled": False}, item_cf={"enabled": False}).run("--select", "+evaluated_lists")
        lists.append(
            project.query("""
            select user_id, rank, item_id from main_state.evaluated_lists
            join main_state.user_ids using (user_key) join main_state.item_ids using (item_key)
            where method = 'top_picks' order by all""")
        )
    assert lists[0] == lists[1] != []

    served = set_up_shop(Project(tmp_path / "served"), training).set(top_picks={"recommendations": 25}).run(*TOP_PICKS)
    assert "learned its weights" in served.log
    assert served.read_table("top_picks", "user_id, rank, item_id") == lists[0]


@pytest.mark.spark
@pytest.mark.parametrize("has_few_repeats", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_spark_learns_and_ranks_like_duckdb(tmp_path, has_few_repeats):
    events, results = generate_shop_log(4), {}
    if has_few_repeats:
        events = list({event[:2]: event for event in events}.values()) + events[::10]
    for target in ("duckdb", "spark"):
        project = set_up_shop(Project(tmp_path / target, target), events)
        project.set(runtime={"spark_block_entries": 60_000}).run(*TOP_PICKS)
        weights = dict(project.query("select feature, weight from {schema}.ranker_weights where is_learned"))
        results[target] = weights, set(project.read_table("top_picks", "user_id, rank, item_id, method, because_of"))
    compiled_sql = (project.directory / "target/compiled/kindred/models/top_picks/ranker/item_features.sql").read_text()
    assert ("broadcast(repeated_pairs)" in compiled_sql) == has_few_repeats
    (expected_weights, expected_rows), (weights, rows) = results.values()
    assert weights and weights == pytest.approx(expected_weights, abs=2e-3)
    assert len(rows) == len(expected_rows) and len(rows - expected_rows) <= 4
