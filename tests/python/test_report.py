import base64
import re
import subprocess
import sys
from xml.etree import ElementTree

import duckdb
from harness import ROOT

MARKUP = "<script>$\\x{1}$ & 猫"


def write_report(database, out, *options):
    command = [sys.executable, "-m", "report", "--database", database, "--out", out, *options]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_page_is_self_contained_and_keeps_text_as_text(project, tmp_path):
    events = [(f"{MARKUP}{user}", str((user + step) % 9)) for user in range(20) for step in range(5)]
    items = project.write("items", [(str(item), f"{MARKUP}{item}") for item in range(9)], ["item_id", "title"])
    project.set_events(events).set(items={"from": items, "title": "title"}, runtime={"prefix": "k_"})
    project.run("--select", "+tag:top_picks", "+similar_items")
    with duckdb.connect(str(project.database)) as connection:
        connection.execute(
            "create table k_bayes_confusion (label text, predicted_label text, documents int, source text)"
        )
        connection.execute(
            "insert into k_bayes_confusion values ($1, $1, 3, $2), ($1, null, 1, $2)", [MARKUP, "held_out"]
        )

    result = write_report(project.database, tmp_path / "report.html", "--prefix", "k_")
    assert result.returncode == 0, result.stderr
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page and "because of &lt;script&gt;" in page and "75.0% of 4" in page
    assert re.search(
        r"(?s)<summary>&lt;script&gt;.*<h3>Similar items</h3>\s*<ol><li>&lt;script&gt;.*shared users", page
    )
    sources = re.findall(r'(?:src|href)="([^"#][^"]*)"', page)
    assert len(sources) == 5 and all(source.startswith("data:image/svg+xml;base64,") for source in sources)
    charts = [ElementTree.fromstring(base64.b64decode(source.split(",")[1])) for source in sources]
    assert sum(MARKUP in "".join(chart.itertext()) for chart in charts) == 2


def test_a_missing_database_is_named(tmp_path):
    result = write_report(tmp_path / "none.duckdb", tmp_path / "report.html")
    assert result.returncode == 1 and "none.duckdb" in result.stderr and "Traceback" not in result.stderr
