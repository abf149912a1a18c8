"""Write one self-contained HTML page about the tables in a DuckDB file."""

import argparse
import os
import sys
from pathlib import Path

import duckdb
from jinja2 import Environment, FileSystemLoader

from report import evaluation, merchandising, sections

SECTIONS = [
    evaluation.build_verdict,
    sections.build_quality,
    sections.build_samples,
    sections.build_coverage,
    sections.build_hot_items,
    sections.build_runs,
    sections.build_bayes,
    merchandising.build_merchandising,
]


def get_default_database() -> str:
    """The demo's file, until there is a real one."""
    only_demo = Path("demo.duckdb").exists() and not Path("kindred.duckdb").exists()
    return os.environ.get("KINDRED_DATABASE", "demo.duckdb" if only_demo else "kindred.duckdb")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m report", description=__doc__)
    parser.add_argument("--database", default=get_default_database())
    parser.add_argument("--schema", default="main", help="as in kindred_runtime")
    parser.add_argument("--prefix", default="", help="as in kindred_runtime")
    parser.add_argument("--out", default="report.html", type=Path)
    options = parser.parse_args()

    try:
        connection = duckdb.connect(options.database, read_only=True)
    except duckdb.IOException as error:
        sys.exit(f"Cannot read {options.database}. Has `dbt run` or `make demo` finished?\n{error}")
    with connection:
        tables = sections.Tables(connection, options.schema, options.prefix)
        content = {build.__name__.removeprefix("build_"): build(tables) for build in SECTIONS}
    if not any(content.values()):
        sys.exit(f"{options.database} has no Kindred tables in schema {options.schema}. Check --schema and --prefix.")

    template = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True).get_template("page.html")
    options.out.write_text(template.render(content, database=Path(options.database).name), "utf-8")
    print(f"Wrote {options.out} from {options.database}.")


if __name__ == "__main__":
    main()
