"""numba's cache and the DuckDB plugin, on a copy of kindred_udfs in processes of their own."""

import os
import shutil
import subprocess
import sys

import pytest
from harness import ROOT

# A small kernel that, like top_k, compiles in code from another file.
KERNEL = """
from kindred_udfs.compiled import kernel
from kindred_udfs.example_formula import get_value

@kernel
def compute_value():
    return get_value()
"""
FORMULA = """
from kindred_udfs.compiled import inline_kernel

@inline_kernel
def get_value():
    return {}
"""
CALL_KERNEL = "from kindred_udfs.example import compute_value as f; print(f(), f.stats.cache_hits.total())"
READ_VERSION = """
import sys, duckdb
from kindred_udfs.duckdb_plugin import Plugin
connection = duckdb.connect()
Plugin("kindred", {}).configure_cursor(connection)
assert "numba" not in sys.modules
print(connection.execute("select getvariable('kindred_kernel_version')").fetchone()[0])
"""

CALL_MACRO = """
import types, jinja2
from dbt_common.clients.jinja import CallableMacroGenerator
import kindred_udfs.duckdb_plugin
sources, compile_source = [], jinja2.Environment.compile
jinja2.Environment.compile = lambda self, source: sources.append(source) or compile_source(self, source)
macro = types.SimpleNamespace(name="example", macro_sql="{% macro example() %}{{ value + INCREMENT }}{% endmacro %}")
print(CallableMacroGenerator(macro, {"value": VALUE})(), len(sources))
"""


@pytest.fixture
def package(tmp_path):
    directory = tmp_path / "site/kindred_udfs"
    shutil.copytree(ROOT / "udfs/kindred_udfs", directory, ignore=shutil.ignore_patterns("__pycache__"))
    (directory / "example.py").write_text(KERNEL)
    (directory / "example_formula.py").write_text(FORMULA.format(1))
    (tmp_path / "tmp").mkdir()
    return directory


def run_python(package, code):
    root = package.parents[1]
    environment = {"PYTHONPATH": str(package.parent), "HOME": str(root / "home"), "TMPDIR": str(root / "tmp")}
    result = subprocess.run([sys.executable, "-B", "-c", code], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_only_an_edit_to_an_imported_file_recompiles(package):
    assert run_python(package, CALL_KERNEL) == "1 0"
    (package / "unrelated.py").write_text("VALUE = 1")
    assert run_python(package, CALL_KERNEL) == "1 1"
    (package / "example_formula.py").write_text(FORMULA.format(2))
    assert run_python(package, CALL_KERNEL) == "2 0"


def test_read_only_install_without_a_home_never_uses_a_shared_cache(package, tmp_path):
    # Files in place of the directories block writes even for root, which ignores permission bits.
    for path in [package / "__pycache__", package / "top_k/__pycache__", tmp_path / "home"]:
        path.touch()
    code = "import kindred_udfs.top_k; " + CALL_KERNEL
    assert [run_python(package, code) for _ in range(2)] == ["1 0", "1 1"]

    (tmp_path / f"tmp/kindred-kernels-{os.geteuid()}").chmod(0o777)
    assert run_python(package, code) == "1 0"


def test_only_an_edited_macro_is_compiled_again(package):
    for value, increment, expected in [("10", "1", "11 1"), ("20", "1", "21 0"), ("20", "2", "22 1")]:
        assert run_python(package, CALL_MACRO.replace("VALUE", value).replace("INCREMENT", increment)) == expected


def test_kernel_version_changes_with_any_source_file(package):
    before = run_python(package, READ_VERSION)
    with (package / "top_k/formulas.py").open("a") as file:
        file.write("VALUE = 1\n")
    assert run_python(package, READ_VERSION) != before
