"""The file operations that macros/erasure/duckdb.sql needs to replace a database file with a copy.

No function opens either file: closing a descriptor would release DuckDB's POSIX lock on it.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

IMPORT_TIME = time.time()  # Spill files that are older belong to an earlier process.


def get_copy_path(database_path: str) -> Path:
    """Beside the target of a symbolic link, so that the rename is atomic and the link stays."""
    return Path(f"{Path(database_path).resolve()}.purge")


def can_replace_file(database_path: str) -> bool:
    """False for a file that is a mount point or has other hard links, and where a copy may not fit."""
    path = Path(database_path).resolve()
    status = path.stat()
    is_plain_file = os.name == "posix" and status.st_nlink == 1 and status.st_dev == path.parent.stat().st_dev
    return is_plain_file and shutil.disk_usage(path.parent).free > status.st_size


def prepare_copy(database_path: str) -> str:
    """Deletes the copy and the spill files of a killed run, and returns the path for a new copy."""
    copy_path = get_copy_path(database_path)
    spill_paths = Path(f"{database_path}.tmp").glob("duckdb_temp_*")
    for path in [copy_path, Path(f"{copy_path}.wal"), *(p for p in spill_paths if p.stat().st_mtime < IMPORT_TIME)]:
        path.unlink(missing_ok=True)
    return str(copy_path)


def copy_permissions(database_path: str) -> bool:
    copy_path, status = get_copy_path(database_path), os.stat(database_path)
    if os.name == "posix":
        # Any member can set the group, but only root can set the owner.
        with suppress(PermissionError):
            os.chown(copy_path, -1, status.st_gid)
            os.chown(copy_path, status.st_uid, -1)
    shutil.copymode(database_path, copy_path)
    return True


def commit_copy(database_path: str) -> bool:
    copy_path = get_copy_path(database_path)
    copy_path.replace(Path(database_path).resolve())
    if os.name == "posix":
        # Later commits go to the new file, so the rename must be durable before them.
        directory = os.open(copy_path.parent, os.O_RDONLY)
        try:
            os.fsync(directory)
        finally:
            os.close(directory)
    return True


def register_copy_functions(connection: DuckDBPyConnection) -> None:
    for function in [can_replace_file, prepare_copy, copy_permissions, commit_copy]:
        connection.create_function(f"kindred_{function.__name__}", function, side_effects=True)
