"""Importing this module imports numba and initializes its compiler, which takes most of a second."""

from kindred_udfs.compiled import kernel


@kernel
def _do_nothing() -> None:
    pass


_do_nothing()
