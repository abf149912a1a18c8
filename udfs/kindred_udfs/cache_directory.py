"""The directory of the compiled kernels and macros. This module does not import numba."""

import os
import stat
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def find_cache_directory() -> Path | None:
    """The first candidate that only this user can write to: cache files are executable code."""
    if os.name != "posix":
        return None
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for parent in (os.environ.get("NUMBA_CACHE_DIR", ""), user_cache, None):
        with suppress(OSError):
            directory = Path(tempfile.gettempdir() if parent is None else parent, f"kindred-kernels-{os.geteuid()}")
            if directory.is_absolute():
                directory.mkdir(mode=0o700, parents=True, exist_ok=True)
                status = directory.lstat()
                is_private = status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)
                if is_private and os.access(directory, os.W_OK):
                    return directory
    return None
