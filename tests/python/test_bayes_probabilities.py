import random

import duckdb
import numpy as np
import pytest
from bayes_oracle import assert_matches_oracle, make_documents, set_documents
from harness import assert_same_rows, get_public_data_path

from benchmarks.bayes import FLIPPED, FLIPPED_SHARE, QUALITY, SKEWED
from report.sections import Tables, build_bayes


def make_skewed_documents(seed, sizes, split):
    """Made-up texts in which a label's own ten words are three times as frequent as the others."""
    rng = random.Random(seed)
    words = [f"w{number}" for number in range(200)]
    return [
        (
            f"{split} {topic}-{number}",
            " ".join(rng.choices(words + words[topic::20] * 3, k=30)),
            f"topic {topic}",
            split,
        )
        for topic, size in enumerate(sizes)
        for number in range(size)
    ]


def test_probabilities_match_accuracy_and_rare_labels_are_found(either_engine):
    project = either_engine
    rows = make_skewed_documents(1, [900, 300, 90], "train") + make_skewed_documents(2, [1800, 600, 180], "test")
    set_documents(project, rows).run()
    assert ("simpler correction" in project.log) == (project.engine == "sql")
    assert project.query(QUALITY)[0][2] < 0.03
    rare_recall = "select value from bayes_metrics where metric = 'recall' and label = 'topic 2'"
    assert project.query(rare_recall)[0][0] > 0.5
    assert project.query("select min(margin) from bayes_predictions")[0][0] < 0

    outcomes = project.query("select probability, (label = predicted_label)::int from bayes_predictions")
    probabilities, is_correct = np.array(outcomes).T
    bins = np.minimum(np.floor(probabilities * 100), 99)
    expected = []
    for percent in np.unique(bins):
        is_in_bin, is_routed = bins == percent, bins >= percent
        in_bin = (is_in_bin.sum(), probabilities[is_in_bin].mean(), is_correct[is_in_bin].mean())
        expected.append((percent / 100, *in_bin, is_routed.mean(), is_correct[is_routed].mean(), "held_out"))
    assert_same_rows(project.read_table("bayes_reliability"), expected)

    with duckdb.connect(str(project.database)) as connection:
        section = build_bayes(Tables(connection, "main", ""))
    assert section["reliability"] and section["routing"] and section["accuracy"] == pytest.approx(is_correct.mean())


def test_a_temperature_is_fitted_and_keeps_the_labels(project):
    rows = make_skewed_documents(1, [300] * 4, "train") + make_skewed_documents(2, [600] * 4, "test")
    assert_matches_oracle(set_documents(project, rows).set(bayes={"weighting": "counts"}).run(), rows)
    assert project.query(QUALITY)[0][2] < 0.04


def test_tiny_corpora_get_the_evident_labels(project):
    rows = [(str(number), "fare refund late", "fares", "train") for number in range(20)]
    rows += [
        ("20", "fare coupon", "fares", "train"),
        ("21", "subpoena", "legal", "train"),
        ("22", "?!", "other", "train"),
    ]
    rows += [(text, text, None, "test") for text in ["coupon", "fare coupon", "subpoena"]]
    for model in ["complement", "standard"]:
        set_documents(project, rows).set(bayes={"model": model}).run()
        assert project.read_table("bayes_predictions", "doc_id, predicted_label") == [
            ("coupon", "fares"),
            ("fare coupon", "fares"),
            ("subpoena", "legal"),
        ]
        assert "few training documents" in project.log and "`other`" in project.log


def test_three_training_documents_give_no_certainty(project):
    texts = {"red apple": "fruit", "big saw": "tool", "saw drill": "tool", "apple": None}
    set_documents(project, [(text, text, label, "train") for text, label in texts.items()]).run()
    [(label, probability)] = project.read_table("bayes_predictions", "predicted_label, probability")
    assert label == "fruit" and 0.5 < probability < 0.95


def test_probabilities_sum_to_one_for_a_megabyte_and_a_single_document_label(either_engine):
    rows = [*make_documents(1, count=400), ("single", "subpoena hearing", "legal", "train")]
    rows += [("long", "w1 w2 w14 " * 100_000, None, "test"), ("rare", "subpoena", None, "test")]
    project = set_documents(either_engine, rows)
    for weighting in ["counts", "balanced"]:
        project.set(bayes={"top_labels": 100, "weighting": weighting}).run()
        sums = project.query("select sum(probability), count(*) from bayes_label_probabilities group by doc_id")
        assert_same_rows(sums, [(1.0, 13)] * project.query("select count(probability) from bayes_predictions")[0][0])
    assert project.query("select predicted_label from bayes_predictions where doc_id = 'rare'") == [("legal",)]


def test_without_a_split_copies_of_a_mislabelled_text_are_suspected_and_count_as_errors(project):
    rows = [
        (f"{topic}-{n}", f"t{topic} u{topic} common n{n}", f"topic {topic}", "train")
        for topic in range(3)
        for n in range(20)
    ]
    rows += [(f"copy {n}", "t0 u0 rare" + "!" * n, "topic 1", "train") for n in range(8)]
    rows += [("empty", "", "topic 2", "train")]
    rows += [(text, text, None, "test") for text in ["t2 u2", "common", "unknown"]]
    set_documents(project, rows).run()

    assert project.read_table("bayes_review_queue", "reason, rank, doc_id, label") == [
        ("low_confidence", 1, "unknown", None),
        ("low_confidence", 2, "common", None),
        *[("suspected_mislabel", n + 1, f"copy {n}", "topic 1") for n in range(8)],
    ]
    accuracy = project.query("select value, documents, source from bayes_metrics where metric = 'accuracy'")
    assert_same_rows(accuracy, [(60 / 69, 69, "leave_one_out")])

    project.set(bayes={"calibration_documents": 30, "review_below": 0}).run()
    assert project.query("select sum(documents) from bayes_confusion") == [(30,)]
    assert ("low_confidence",) not in project.read_table("bayes_review_queue", "reason")


def run_public_corpus(project, name, query):
    path = str(project.directory / "documents.parquet")
    duckdb.execute(f"copy ({query}) to '{path}'", {"corpus": get_public_data_path(f"{name}.parquet")})
    project.set(documents={"from": path, "label": "label", "split": "split"}).run()
    return path


NEWSGROUPS, TITLES = "20newsgroups", "chinese_news_titles"


@pytest.mark.parametrize(
    ("name", "min_accuracy", "max_error"),
    [pytest.param(NEWSGROUPS, 0.858, 0.045, marks=pytest.mark.slow), (TITLES, 0.868, 0.03)],
)
def test_accuracy_and_calibration_on_public_data(project, name, min_accuracy, max_error):
    run_public_corpus(project, name, "from read_parquet($corpus)")
    [(accuracy, _, calibration_error)] = project.query(QUALITY)
    assert accuracy >= min_accuracy and calibration_error <= max_error


@pytest.mark.slow
@pytest.mark.parametrize(("name", "min_share"), [(NEWSGROUPS, 0.85), (TITLES, 0.75)])
def test_flipped_labels_lead_the_review_queue_on_public_data(project, name, min_share):
    path = run_public_corpus(project, name, FLIPPED)
    assert project.query(FLIPPED_SHARE.format(path=path))[0][0] >= min_share


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "min_f1"), [(NEWSGROUPS, {"udf": 0.73, "sql": 0.551}), (TITLES, {"udf": 0.755, "sql": 0.726})]
)
def test_macro_f1_on_skewed_public_data(either_engine, name, min_f1):
    run_public_corpus(either_engine, name, SKEWED)
    assert either_engine.query(QUALITY)[0][1] >= min_f1[either_engine.engine]
