"""A sparse accumulator for one row. Slots are assigned in visit order, which keeps the sums contiguous in cache."""

from typing import NamedTuple

import numpy as np

from kindred_udfs.compiled import FloatArray, IntArray, allocate_aligned, inline_kernel, to_index
from kindred_udfs.top_k.formulas import split_summand
from kindred_udfs.top_k.intrinsics import add_floats
from kindred_udfs.top_k.sparse import CsrMatrix

UNVISITED, EXCLUDED_SLOT = -1, 0  # all excluded candidates share one slot, which is never read


class Accumulator(NamedTuple):
    candidate_slots: IntArray
    candidates: IntArray
    sums: FloatArray  # four to a slot: the two parts of the total, and of a mean's divisor
    is_repeated: IntArray
    max_terms: FloatArray
    labels: FloatArray
    scores: FloatArray


def allocate_accumulator(candidate_count: int) -> Accumulator:
    capacity = candidate_count + 1
    return Accumulator(
        candidate_slots=np.full(candidate_count, UNVISITED, np.int32),
        candidates=np.empty(capacity, np.uint32),
        sums=allocate_aligned(np.zeros, 4 * capacity, np.float64),
        is_repeated=np.empty(capacity, np.uint8),
        max_terms=np.full(capacity, -np.inf),
        labels=np.zeros(capacity),
        scores=np.empty(capacity),
    )


@inline_kernel
def _assign_slot(accumulator: Accumulator, slot_count: int, candidate: int) -> tuple[int, bool]:
    """The candidate's slot, and whether it is new."""
    existing_slot = accumulator.candidate_slots[candidate]
    slot = min(to_index(existing_slot), to_index(slot_count))  # unsigned, UNVISITED is the maximum: no branch
    accumulator.candidate_slots[candidate], accumulator.candidates[slot] = slot, candidate
    return slot, existing_slot == UNVISITED


@inline_kernel
def _get_entry_range(lists: CsrMatrix, inner_key: int) -> range:
    return range(to_index(lists.indptr[inner_key]), to_index(lists.indptr[inner_key + 1]))


# Each of the next three adds one inner key's list, and returns how many slots are then in use.


@inline_kernel
def add_sum(accumulator: Accumulator, slot_count: int, lists: CsrMatrix, inner_key: int, weight: float) -> int:
    for entry in _get_entry_range(lists, inner_key):
        slot, is_new = _assign_slot(accumulator, slot_count, lists.indices[entry])
        coarse, fine = split_summand(weight * lists.data[entry] if len(lists.data) else weight)
        add_floats(accumulator.sums, slot, (coarse, fine, 0.0, 0.0))
        slot_count += is_new
    return slot_count


@inline_kernel
def add_mean(accumulator: Accumulator, slot_count: int, lists: CsrMatrix, inner_key: int, weight: float) -> int:
    for entry in _get_entry_range(lists, inner_key):
        slot, is_new = _assign_slot(accumulator, slot_count, lists.indices[entry])
        value = lists.data[entry] if len(lists.data) else 1.0
        add_floats(accumulator.sums, slot, split_summand(weight * value) + split_summand(abs(value)))
        accumulator.is_repeated[slot] = not is_new
        slot_count += is_new
    return slot_count


@inline_kernel
def add_max(
    accumulator: Accumulator, slot_count: int, lists: CsrMatrix, inner_key: int, weight: float, label: float
) -> int:
    """A sum, with its largest term and that term's label. Of equal terms, the lowest label wins."""
    for entry in _get_entry_range(lists, inner_key):
        slot, is_new = _assign_slot(accumulator, slot_count, lists.indices[entry])
        term = weight * lists.data[entry] if len(lists.data) else weight
        add_floats(accumulator.sums, slot, (*split_summand(term), 0.0, 0.0))
        max_term = accumulator.max_terms[slot]
        if label:
            current_label = accumulator.labels[slot]
            accumulator.labels[slot] = (
                label if (term > max_term) | ((term == max_term) & (label < current_label)) else current_label
            )
        accumulator.max_terms[slot] = max(term, max_term)
        slot_count += is_new
    return slot_count


@inline_kernel
def get_total(accumulator: Accumulator, slot: int) -> float:
    return float(accumulator.sums[to_index(4 * slot)] + accumulator.sums[to_index(4 * slot + 1)])


@inline_kernel
def get_divisor(accumulator: Accumulator, slot: int) -> float:
    return float(accumulator.sums[to_index(4 * slot + 2)] + accumulator.sums[to_index(4 * slot + 3)])


@inline_kernel
def reset_slots(accumulator: Accumulator, slot_count: int, has_max_terms: bool) -> None:
    for slot in range(to_index(EXCLUDED_SLOT + 1), to_index(slot_count)):
        accumulator.candidate_slots[accumulator.candidates[slot]] = UNVISITED
    for part in range(to_index(4 * slot_count)):
        accumulator.sums[part] = 0.0
    for slot in range(to_index(slot_count * has_max_terms)):
        accumulator.max_terms[slot] = -np.inf
