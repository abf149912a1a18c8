"""Hashes of the kernels' source files. This module does not import numba."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).parent


def _hash_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(path.relative_to(PACKAGE_DIRECTORY).as_posix().encode())
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]


@cache
def hash_package_sources() -> str:
    return _hash_files(PACKAGE_DIRECTORY.rglob("*.py"))


def _list_files(kernel_name: str) -> list[Path]:
    return [*PACKAGE_DIRECTORY.glob(f"{kernel_name}.py"), *PACKAGE_DIRECTORY.glob(f"{kernel_name}/**/*.py")]


def _find_imports(path: Path) -> Iterator[str]:
    """The top-level modules and subpackages of kindred_udfs that a file imports. Ruff forbids relative imports."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (prefix + alias.name for alias in node.names)
            yield from (name.split(".")[1] for name in names if name.startswith("kindred_udfs."))


@cache
def hash_kernel_sources(kernel_name: str) -> str:
    """Hash the module or subpackage `kindred_udfs.<kernel_name>` and its transitive imports within this package."""
    paths: set[Path] = set()
    pending = [kernel_name]
    while pending:
        for path in set(_list_files(pending.pop())) - paths:
            paths.add(path)
            pending += _find_imports(path)
    return _hash_files(paths)
