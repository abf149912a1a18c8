"""Restores the archives in fixtures/, which hold state as an earlier release wrote it."""

import json
import shutil
import tarfile
from pathlib import Path
from urllib.parse import urlparse

import pyarrow.parquet as pq
from harness import EVENT_COLUMNS

FIXTURE_DIRECTORY = Path(__file__).parent / "fixtures"
FORGOTTEN_USER = "QZJX7WVK9YHB"
STATE_FORMATS = sorted({int(path.name.split("_")[1]) for path in FIXTURE_DIRECTORY.glob("format_*.tar.xz")})


def restore_fixture(project, state_format, scenario):
    """The working directory must be `project.directory`, because the stored paths are relative."""
    with tarfile.open(FIXTURE_DIRECTORY / f"format_{state_format}_{project.target}_{scenario}.tar.xz") as archive:
        archive.extractall(project.directory)
    project.set(**json.loads(Path("vars.json").read_text()))
    if project.target == "spark":
        restore_spark_catalog(project)
        # The JVM has a working directory of its own.
        for keys in project.settings.values():
            if "from" in keys:
                keys["from"] = str(project.directory / keys["from"])
    return project


def restore_spark_catalog(project):
    for schema in ["{schema}", "{schema}_state"]:
        project.query(f"create schema {schema}")
    for statement in json.loads(Path("statements.json").read_text()):
        project.query(statement)
    for directory in Path("segments").iterdir():
        schema, table = directory.name.split(".")
        shutil.copytree(directory, get_schema_directory(project, schema) / table, dirs_exist_ok=True)
        project.query(f"refresh table {directory.name}")


def get_schema_directory(project, schema="{schema}_state"):
    return Path(urlparse(dict(project.query(f"describe schema {schema}"))["Location"]).path)


def read_rows(name):
    return pq.read_table(f"{name}.parquet").to_pylist()


def select_usable_events(events):
    """As the oracle takes them."""
    usable = [event for event in events if event["item_id"] and event["user_id"] != FORGOTTEN_USER]
    return [tuple(event[column] for column in EVENT_COLUMNS) for event in usable]
