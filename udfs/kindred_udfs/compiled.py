"""The numba decorators and array types of all kernels.

numba validates a cached function against its own file only, although the machine code includes functions and
constants from other files. So each kernel is cached in a directory named by the hash of all its sources.
"""

import threading
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

from kindred_udfs.cache_directory import find_cache_directory
from kindred_udfs.sources import hash_kernel_sources

type IntArray = NDArray[np.integer[Any]]
type FloatArray = NDArray[np.float64]

# An unsigned index omits numba's negative-index check, which prevents vectorization.
to_index: Callable[[Any], Any] = np.uint64

_config_lock = threading.Lock()


def _compile[Function: Callable[..., Any]](function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with _config_lock:
        if directory := find_cache_directory():
            # numba reads this global when caching is enabled, and other libraries share it.
            previous_directory = numba.config.CACHE_DIR
            numba.config.CACHE_DIR = str(directory / hash_kernel_sources(function.__module__.split(".")[1]))
            try:
                dispatcher.enable_caching()
            finally:
                numba.config.CACHE_DIR = previous_directory
    return cast(Function, dispatcher)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with numba, cache the machine code on disk, and release the GIL."""
    return _compile(function)


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """An inlined kernel without reference counting. It cannot allocate arrays."""
    return _compile(function, forceinline=True, _nrt=False)


def fastmath_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel whose floating-point operations may be reordered, so its results can differ between CPU types."""
    return _compile(function, fastmath=True)


def allocate_aligned(allocate: Callable[..., NDArray[Any]], size: int, dtype: type) -> NDArray[Any]:
    """Allocate `size` 8-byte values aligned to a cache line, so that no vector load spans two lines."""
    values = allocate(size + 8, dtype)
    offset = -values.ctypes.data % 64 // 8
    return values[offset : offset + size]
