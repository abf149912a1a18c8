import random
from collections import Counter

import pytest
from bayes_oracle import (
    assert_leave_one_out_matches_refit,
    assert_matches_oracle,
    assert_terms_match_oracle,
    make_documents,
    set_documents,
    set_features,
)
from harness import Project, assert_same_rows
from sklearn import metrics

EDGE_CASES = [
    (
        'it\'s, "a"\tdoc\n\\N {{ 1 }} 😀',
        "İSTANBUL Istanbul ΟΔΟΣ οδος ẞ हिन्दी ٣ ² a\u00a0b 𠀀𠀁",
        "drop 'x' \\ 😀",
        "train",
    ),
    ("007", "ｶﾅ iPhone13を買った。東京・大阪 $1 \\1 a|b \x00 c", "select", "train"),
    ("all of ASCII", "".join(f"a{chr(code)}B " for code in range(128)), "select", "train"),
    ("long terms", "abcdefgh Abcdefgh abcdefgi abcdefg", "select", "train"),
    ("decomposed", "cafe\u0301 \u1112\u1161\u11ab \u30ab\u3099", "topic 1", "train"),
    ("composed", "caf\u00e9 \ud55c \u30ac", "topic 2", "train"),
    ("7", "istanbul 買った οδοσ", "select", "test"),
    ("unknown words", "zzz ...", "select", "test"),
    ("no text", None, None, "test"),
    ("unknown label", "w1 w2", "never trained", "test"),
]


def get_outcome(project, model):
    return next(result.message for result in project.result.results if result.node.name == model)


@pytest.mark.parametrize(
    ("target", "has_increment"),
    [
        ("duckdb", True),
        pytest.param("spark", False, marks=pytest.mark.spark),
        pytest.param("spark", True, marks=[pytest.mark.spark, pytest.mark.slow]),
    ],
)
def test_first_run_and_increment_on_each_target(tmp_path, target, has_increment):
    project = Project(tmp_path, target).set(bayes={"ngrams": 2, "normalize_theta": True, "alpha": 0.5})
    rows = EDGE_CASES + make_documents(1, count=330)
    rows += [(f"copy of {doc_id}", text.upper(), label, split) for doc_id, text, label, split in rows[30:40]]
    rows += [(f"relabelled {doc_id}", text, "topic 9", split) for doc_id, text, _, split in rows[35:45]]
    assert_matches_oracle(set_documents(project, rows).run(), rows)
    assert_leave_one_out_matches_refit(project, rows)
    assert "simpler correction" not in project.log

    edited = [(doc_id, text + " fresh", label, split) for doc_id, text, label, split in rows[10:14]]
    relabelled = [(doc_id, text, "topic 0", "train") for doc_id, text, _, _ in rows[14:20]]
    without_a_topic = [row for row in rows[25:] if row[2] != "topic 3"]
    rows = rows[:10] + edited + relabelled + without_a_topic + make_documents(2, count=5)
    set_documents(project, rows)
    if has_increment:
        assert_matches_oracle(project.run(), rows)
    # Without word pairs, ASCII text reaches the kernel as it is.
    assert_terms_match_oracle(project.set(bayes={"ngrams": 1}), rows)


@pytest.mark.quick
def test_defaults_with_confusion_and_metrics(either_engine):
    project, rows = either_engine, EDGE_CASES + make_documents(3)
    assert_matches_oracle(set_documents(project, rows).run(), rows)
    assert_leave_one_out_matches_refit(project, rows)

    pairs = project.query("select label, predicted_label from bayes_predictions where label is not null")
    assert {row[:2]: row[2] for row in project.read_table("bayes_confusion")} == Counter(pairs)
    actual, predicted = [pair[0] for pair in pairs], [pair[1] or "" for pair in pairs]
    labels = sorted({*actual, *predicted} - {""})
    expected = [
        ("accuracy", None, metrics.accuracy_score(actual, predicted)),
        ("kappa", None, metrics.cohen_kappa_score(actual, predicted)),
    ]
    by_label = metrics.precision_recall_fscore_support(actual, predicted, labels=labels, average=None, zero_division=0)
    for name, values in zip(["precision", "recall", "f1"], by_label, strict=False):
        expected += [(name, label, value) for label, value in zip(labels, values, strict=True)]
    assert_same_rows(project.read_table("bayes_metrics", "metric, label, coalesce(value, 0)"), sorted(expected))


def test_new_settings_take_effect_without_tokenizing_again(project):
    rows = make_documents(4)
    set_documents(project, rows).run()
    for settings in [
        {"model": "standard", "weighting": "tfidf", "alpha": 1, "min_df": 7, "max_df_share": 0.3},
        {"model": "complement", "weighting": "counts", "alpha": 1e-3, "min_df": 1, "min_count": 14},
    ]:
        assert_matches_oracle(project.set(bayes=settings).run(), rows)
        assert_leave_one_out_matches_refit(project, rows)
        assert get_outcome(project, "bayes_terms") == "UNCHANGED"
    # Each engine has its own terms_hash, so a change of engine does tokenize again.
    project.set(runtime={"engine": "sql"}).run("--select", "+bayes_terms")
    assert get_outcome(project, "bayes_terms") == "WRITTEN"
    assert_terms_match_oracle(project.set(bayes={"ngrams": 2}), rows)


def test_an_increment_tokenizes_only_what_changed_and_equals_a_rebuild_bit_for_bit(project, tmp_path):
    rows = make_documents(5, count=2500)
    set_documents(project, rows).run()
    rows = rows[3:] + make_documents(6, count=4)
    set_documents(project, rows).run()
    assert get_outcome(project, "bayes_terms") == "PATCHED 7"
    assert project.run().get_last_run("tables_written") == 0

    rebuilt = set_documents(Project(tmp_path / "rebuilt"), rows[::-1]).run()
    for name in ["bayes_labels", "bayes_features", "bayes_counts", "bayes_predictions", "bayes_metrics"]:
        assert project.read_table(name) == rebuilt.read_table(name)


def test_increments_of_only_empty_texts_and_of_more_texts_than_one_statement_takes(project):
    rows = []
    for batch in [make_documents(7), [("empty", "", "topic 0", "test")], make_documents(8, count=16_000)]:
        rows += batch
        assert_terms_match_oracle(set_documents(project, rows), rows)
    assert get_outcome(project, "bayes_terms") == "PATCHED 16000"


@pytest.mark.parametrize("target", ["duckdb", pytest.param("spark", marks=[pytest.mark.spark, pytest.mark.slow])])
def test_numeric_features_are_used_as_they_are(tmp_path, target):
    rng = random.Random(7)
    rows = [
        (doc_id, {f"f{rng.randrange(30)}": rng.choice([0, 0.01, 1, 50]) * rng.random() for _ in range(6)}, label, split)
        for doc_id, _, label, split in make_documents(7)
    ]
    project = Project(tmp_path, target=target).set(bayes={"model": "standard", "alpha": 0.1})
    assert_matches_oracle(set_features(project, rows).run(), rows, weighting="counts")
    assert_leave_one_out_matches_refit(project, rows, weighting="counts")
    rows[0] = (rows[0][0], {"new": 2.5}, "topic 1", "train")
    assert_matches_oracle(set_features(project, rows).run(), rows, weighting="counts")


def test_a_tie_that_only_rounding_would_break_goes_to_the_first_label(project):
    # With alpha 1, x and y together are worth ln 2 + ln 6 to one label and ln 3 + ln 4 to the other.
    rows = [
        ("1", {"x": 1.0, "y": 5.0}, "a", "train"),
        ("2", {"x": 2.0, "y": 3.0, "z": 1.0}, "b", "train"),
        *[(f"tie {n}", {"x": n / 7, "y": n / 7}, None, "test") for n in range(1, 40)],
    ]
    set_features(project, rows).set(bayes={"model": "standard", "alpha": 1}).run()
    assert project.read_table("bayes_predictions", "distinct predicted_label, margin") == [("a", 0)]


@pytest.mark.parametrize("model", ["standard", "complement"])
def test_mahouts_own_cases(project, model):
    """The inputs and expected winners of Apache Mahout 0.13.0's naive Bayes unit tests."""
    cars = "red sports domestic,red sports domestic,red sports domestic,yellow sports domestic,yellow sports imported,"
    cars += "yellow suv imported,yellow suv imported,yellow suv domestic,red suv imported,red sports imported"
    rows = [
        (str(n), dict.fromkeys(car.split(), 1), "stolen" if n in (0, 2, 4, 6, 9) else "not_stolen", "train")
        for n, car in enumerate(cars.split(","))
    ]
    rows.append(("query", {"red": 1, "suv": 1, "domestic": 1}, None, "test"))
    set_features(project.set(bayes={"model": model, "alpha": 1}), rows).run()
    assert project.read_table("bayes_predictions", "predicted_label") == [("not_stolen",)]

    weights = [[0.7, 0.1, 0.1, 0.3], [0.4, 0.4, 0.1, 0.1], [0.1, 0, 0.8, 0.1], [0.1, 0.1, 0.1, 0.7]]
    rows = [(f"label {c}", dict(enumerate(row)), c, "train") for c, row in enumerate(weights)]
    rows += [(f"query {t}", {t: 1.0}, None, "test") for t in range(4)]
    set_features(project, rows).run("--full-refresh")
    assert project.read_table("bayes_predictions", "doc_id, predicted_label") == [
        (f"query {t}", str(t)) for t in range(4)
    ]


def test_slices_and_blocks_with_none_of_a_documents_features(project):
    project.copy_project().edit_file("macros/bayes/hooks.sql", "/ 4000000", "/ 500")
    rows = make_documents(8, count=150, labels=45)
    for number in range(45):
        rows += [(f"{name} {number}", f"own{number} {name}{number}", f"topic {number}", "train") for name in "ab"]
        rows += [(f"test {number}", f"own{number}", None, "test")]
    assert_matches_oracle(set_documents(project, rows).run(), rows)
    assert_leave_one_out_matches_refit(project, rows)


@pytest.mark.slow
def test_a_thousand_labels_are_scored_in_slices(project):
    rows = make_documents(8, count=15_000, labels=1000)
    assert_matches_oracle(set_documents(project, rows).run(), rows)


def test_the_demo_and_its_analyses(project):
    project.dbt("build", "--select", "+tag:bayes")
    project.dbt("compile", "--select", "bayes_telling_terms bayes_why_this_label")
    found = {result.node.name: project.query(result.node.compiled_code) for result in project.result.results}

    assert {"parcel", "tracking", "courier"} & {row[2] for row in found["bayes_telling_terms"] if row[0] == "delivery"}
    (margin,) = project.query("select min(margin) from bayes_predictions where margin > 0")[0]
    assert sum(row[-1] for row in found["bayes_why_this_label"]) == pytest.approx(margin)
