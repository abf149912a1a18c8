"""The interface between adapters and kernels: options and named tables in, record batches out."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class Job:
    options: Mapping[str, Any]
    tables: MutableMapping[str, pa.Table]  # may be read on first use; pop() a large one to free it before the next
    threads: int
    report_progress: Callable[[str], None]  # takes the work done so far, such as "5 of 20 rows"


def run(kernel: str, job: Job) -> Iterator[pa.RecordBatch]:
    """Run `kindred_udfs.<kernel>.run`, imported lazily so that a run without kernel calls does not load numba."""
    batches: Iterator[pa.RecordBatch] = import_module(f"kindred_udfs.{kernel}").run(job)
    return batches
