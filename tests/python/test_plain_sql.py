"""A model's compiled SQL is the definition of its table, and rendering it writes nothing."""

import hashlib
import re

import pytest
from harness import ROOT, Project, assert_same_rows
from shop import set_other_inputs, shop_events

# These number their new ids after the stored ones, or add rows with the time of the run.
KEEPS_HISTORY = {"user_ids", "item_ids", "evaluation_results"}
# As one statement, the first exceeds spark.sql.analyzer.maxIterations, and the second takes many minutes to plan.
TOO_LARGE_FOR_SPARK = {"evaluated_lists", "similar_items"}


def sort_rows(rows):
    return sorted(rows, key=lambda row: [round(value, 6) if isinstance(value, float) else str(value) for value in row])


@pytest.mark.parametrize("target", ["duckdb", pytest.param("spark", marks=[pytest.mark.spark, pytest.mark.slow])])
def test_each_compiled_model_returns_its_stored_rows(tmp_path, target):
    project = set_other_inputs(Project(tmp_path, target, "sql")).set_events(shop_events()).run()
    nodes = [result.node for result in project.dbt("compile", "--select", "resource_type:model").result.results]
    assert len(nodes) > 50
    for node in nodes:
        if target == "spark" and node.name in TOO_LARGE_FOR_SPARK:
            continue
        rows = project.query(node.compiled_code)
        if node.config.materialized == "stored" and node.name not in KEEPS_HISTORY:
            columns = ", ".join(row[0] for row in project.query(f"describe select * from ({node.compiled_code}\n)"))
            stored_rows = project.query(f"select {columns} from {{schema}}_state.{node.name}")
            assert len(rows) == len(stored_rows), node.name
            assert_same_rows(sort_rows(rows), sort_rows(stored_rows))


def test_rendering_leaves_the_database_unchanged(project):
    set_other_inputs(project).set_events(shop_events()).dbt("compile")
    assert project.list_tables() == []
    project.run("--select", "+tag:user_cf").set_events(shop_events() + shop_events(1, 5))
    digest = hashlib.md5(project.database.read_bytes()).digest()
    project.dbt("compile").dbt("docs", "generate").dbt("show", "--select", "recommendations")
    assert hashlib.md5(project.database.read_bytes()).digest() == digest


def test_models_are_mostly_sql():
    """A line counts as Jinja if it has any but ref() and config()."""
    lines = []
    for path in ROOT.glob("models/**/*.sql"):
        text = path.read_text()
        assert not re.search(r"\{%-? *(call|set \w+ *-?%\})", text), path
        text = re.sub(r"(?s)\{\{ (ref|config)\(.*?\) \}\}", lambda match: "." + "\n." * match[0].count("\n"), text)
        text = re.sub(r"(?s)\{[{%#].*?[}%#]\}", lambda match: "{{" + "\n{{" * match[0].count("\n"), text)
        lines += [line for line in text.splitlines() if line.strip()]
    assert sum("{{" in line for line in lines) / len(lines) <= 0.25
