import os
import re
import shutil
import subprocess

import pytest

pytest.register_assert_rewrite("harness")

from harness import ROOT, Project  # noqa: E402


def has_java():
    if not shutil.which("java"):
        return False
    version = re.search(r'version "(\d+)', subprocess.run(["java", "-version"], capture_output=True, text=True).stderr)
    return bool(version) and int(version[1]) >= 17


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    skip = pytest.mark.skipif(not has_java(), reason="Spark's tests need Java 17 or later")
    for item in items:
        if item.get_closest_marker("spark"):
            item.add_marker(skip)
            # One worker runs them all, so that Spark starts and warms up once.
            item.add_marker(pytest.mark.xdist_group("spark"))


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    os.environ["KINDRED_WAREHOUSE"] = str(tmp_path_factory.mktemp("warehouse"))
    os.environ["KINDRED_SPARK_PARTITIONS"] = "1"
    os.environ["PYTHONPATH"] = str(ROOT / "udfs")
    os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m -XX:+UseSerialGC"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(params=["udf", "sql"])
def either_engine(tmp_path, request):
    return Project(tmp_path, engine=request.param)


@pytest.fixture(params=["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def either_target(tmp_path, request):
    return Project(tmp_path, target=request.param)
