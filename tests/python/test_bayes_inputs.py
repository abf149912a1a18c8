from datetime import datetime, timedelta

import pytest
from bayes_oracle import COLUMNS, assert_matches_oracle, make_documents, set_documents, set_features
from harness import Project


def test_folders_as_downloaded(project):
    files = {
        "train/fruit/1": b"apple pear caf\xe9 plum",
        "train/fruit/.DS_Store": b"junk",
        "train/it's tools/1": "saw drill naïve".encode(),
        "test/fruit/1": b"plum \xff",
        "test/unsorted.txt": b"drill",
    }
    for name, content in files.items():
        (project.directory / name).parent.mkdir(parents=True, exist_ok=True)
        (project.directory / name).write_bytes(content)
    train, test = project.directory / "train", project.directory / "test"
    project.set(documents={"from": str(train), "test_from": f"{test}/", "folders": True}).run()
    rows = [
        (f"{train}/fruit/1", "apple pear caf plum", "fruit", "train"),
        (f"{train}/it's tools/1", "saw drill naïve", "it's tools", "train"),
        (f"{test}/fruit/1", "plum", "fruit", "test"),
        (f"{test}/unsorted.txt", "drill", None, "test"),
    ]
    assert_matches_oracle(project, rows)
    assert (
        "lies deeper than <label>/<file>"
        in project.set(documents={"from": str(project.directory)}).run_expecting_failure()
    )


def test_a_csv_with_its_own_names_and_test_documents_with_no_label(project):
    train = project.write_text(
        "train.csv",
        '\ufeffId;Body;Queue;Set\r\n007;"late\r\nparcel";1.0; Train\r\n'
        "7;card; 2;train\r\n;guest;2;train\r\n8;late;2;\r\n",
    )
    test = project.write("test", [(1, b"late\ncard card")], ["id", "body"])
    keys = {"doc_id": "Id", "text": "Body", "label": "Queue", "split": "Set"}
    project.set(documents={"from": train, "test_from": test, **keys}).run()
    assert "1 rows of kindred_documents are skipped" in project.log
    rows = [("007", "late parcel", "1", "train"), ("7", "card", "2", "train"), ("8", "late", "2", "")]
    assert_matches_oracle(project, [*rows, ("1", "late card card", None, "test")])


@pytest.mark.parametrize("target", ["duckdb", pytest.param("spark", marks=[pytest.mark.spark, pytest.mark.slow])])
def test_loaded_at_keeps_history(tmp_path, target):
    project = Project(tmp_path, target=target)

    def load(*days):
        start = datetime(2024, 1, 1)
        rows = [(*row, None if day is None else start + timedelta(days=day)) for day, rows in days for row in rows]
        return set_documents(project, rows, [*COLUMNS, "loaded_at"])

    old, new, undated, late = (make_documents(seed, count=40) for seed in range(4))
    load((1, old)).run()
    corrected = (old[0][0], "w1 w1 w2", "topic 5", "train")
    load((0, late), (2, [*new, corrected]), (None, undated)).run()
    # DuckDB reads a changed file whole. Spark reads from the watermark on.
    assert_matches_oracle(project, [corrected, *old[1:], *new, *(late if target == "duckdb" else [])])

    # An earlier version of a document does not replace a later one, in the same batch or in the stored rows.
    load((0, late), (1, [old[0], (new[0][0], "w3", "topic 1", "train")]), (2, new))
    project.set(bayes={"ngrams": 2}).run("--full-refresh")
    assert_matches_oracle(project, [corrected, *old[1:], *new, *late])
    assert "discard_history" in project.set(documents={"where": "text <> 'x'"}).run_expecting_failure()
    project.set(runtime={"discard_history": True}).run("--full-refresh")
    assert_matches_oracle(project, [old[0], *new, *late])


def test_documents_without_an_id_column_are_numbered_and_a_null_marker_is_no_label(project):
    text = "class,message\nok,on my way\nok,on my way\njunk,free prize\n,prize\n"
    project.set(documents={"from": project.write_text("messages.csv", text), "label": "class", "text": "message"}).run()
    assert "4 rows read from kindred_documents" in project.log
    assert project.read_table("bayes_labels", "label, documents") == [("junk", 1), ("ok", 2)]
    assert project.read_table("bayes_predictions", "doc_id, predicted_label") == [("4", "junk")]

    project.write_text("messages.csv", text + "NULL,see you\n")
    assert "null_values" in project.run_expecting_failure()


def test_bad_documents_stop_the_run_and_change_nothing(project):
    rows = make_documents(1)
    set_documents(project, rows).run()
    for bad, message in [
        ([*rows, rows[3]], "document `1-3` appears 2 times"),
        ([*rows, ("big", "a" * 10_000_001, None, "test")], "document `big` is over 10,000,000 characters long"),
        ([*rows, ("x" * 1001, "a", None, "test")], "doc_id or label of over 1000 characters"),
        ([(doc_id, text, "same", split) for doc_id, text, _, split in rows], "at least two labels"),
        (rows[:30], "under half"),
    ]:
        assert message in set_documents(project, bad).run_expecting_failure()
    assert set_documents(project, rows).run().get_last_run("tables_written") == 0
    assert "leave no feature" in project.set(bayes={"min_df": 1000}).run_expecting_failure()


def test_bad_features_stop_the_run(project):
    rows = [("1", {"x": 1.0}, "a", "train"), ("2", {"y": 1.0}, "b", "train")]
    for bad, message in [
        (("3", {"x": -0.5}, None, "test"), "document `3` has the negative value -0.5 for x"),
        (("3", {"x": float("nan")}, "a", "train"), "not a finite number"),
        (("1", {"z": 1.0}, "b", "train"), "document `1` has two labels, a and b"),
        (("1", {"z": 1.0}, "a", "test"), "document `1` is in two splits"),
    ]:
        assert message in set_features(project, [*rows, bad]).run_expecting_failure()
    assert "not both" in set_documents(project, make_documents(1)).run_expecting_failure()
