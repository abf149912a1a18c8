"""The product of weights and lists: each row's best candidates among those that its inner keys list."""

import threading
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from kindred_udfs.compiled import FloatArray, IntArray, inline_kernel, to_index
from kindred_udfs.jobs import Job
from kindred_udfs.top_k import accumulator, dense_sums, sparse, top_k_buffer
from kindred_udfs.top_k.accumulator import EXCLUDED_SLOT, UNVISITED, Accumulator
from kindred_udfs.top_k.formulas import MAX_ROUNDING_ERROR, round_score
from kindred_udfs.top_k.sparse import CsrMatrix, get_column, prefetch_rows

SUM, MAX, MEAN, LABELED_SUM = range(4)
RULES = {"sum": SUM, "max": MAX, "mean": MEAN}


class Scoring:
    details = ("support", "label")

    def __init__(self, job: Job, pool: Executor) -> None:
        self.candidate_keys = get_column(sparse.sort_by_id(job.tables.pop("candidates")), "candidate_key")

        left = job.tables.pop("left")
        self.rule = LABELED_SUM if "label" in left.column_names else RULES[job.options["formula"]]
        self.row_keys, inner_keys = pool.map(sparse.find_distinct_keys, [left["row_key"], left["inner_key"]])
        self.entries = sparse.build_csr(left, self.row_keys, inner_keys, pool)
        self.labels = np.zeros(len(inner_keys))
        if self.rule == LABELED_SUM:
            indexes = sparse.build_index_lookup(inner_keys)[get_column(left, "inner_key")]
            self.labels[indexes] = get_column(left, "label")
        del left

        self.lists = sparse.build_csr(job.tables.pop("right"), inner_keys, self.candidate_keys, pool)
        self.excluded = sparse.build_csr(job.tables.pop("excluded"), self.row_keys, self.candidate_keys, pool)
        self.thread_local = threading.local()

    def fill_buffers(self, start: int, buffers: FloatArray, sizes: IntArray, k: int) -> None:
        product = Product(self.entries, self.lists, self.excluded, self.labels, self.rule)
        if not hasattr(self.thread_local, "accumulator"):
            self.thread_local.accumulator = accumulator.allocate_accumulator(len(self.candidate_keys))
            self.thread_local.sums = dense_sums.allocate_sums(len(self.candidate_keys))
        _score_rows(product, self.thread_local.accumulator, self.thread_local.sums, start, buffers, sizes, k)


class Product(NamedTuple):
    weights: CsrMatrix
    lists: CsrMatrix
    excluded: CsrMatrix
    labels: FloatArray
    rule: int


@inline_kernel
def _add_lists(product: Product, totals: Accumulator, row: int) -> int:
    weights, lists, _, labels, rule = product
    slot_count = EXCLUDED_SLOT + 1
    for entry in range(weights.indptr[row], weights.indptr[row + 1]):
        prefetch_rows(lists, weights.indices, entry)
        inner_key, weight = weights.indices[entry], weights.data[entry]
        if rule == SUM:
            slot_count = accumulator.add_sum(totals, slot_count, lists, inner_key, weight)
        elif rule == MEAN:
            slot_count = accumulator.add_mean(totals, slot_count, lists, inner_key, weight)
        else:
            slot_count = accumulator.add_max(totals, slot_count, lists, inner_key, weight, labels[inner_key])
    return slot_count


@inline_kernel
def _compute_raw_scores(totals: Accumulator, slot_count: int, rule: int) -> None:
    """The scores before they are rounded. A mean of one term is NaN, which fails every threshold comparison."""
    if rule == MAX:
        for slot in range(slot_count):
            totals.scores[to_index(slot)] = totals.max_terms[to_index(slot)]
    elif rule == MEAN:
        for slot in range(slot_count):
            mean = accumulator.get_total(totals, slot) / accumulator.get_divisor(totals, slot)
            totals.scores[to_index(slot)] = mean if totals.is_repeated[to_index(slot)] else np.nan
    else:
        for slot in range(slot_count):
            totals.scores[to_index(slot)] = accumulator.get_total(totals, slot)


@inline_kernel
def _select_top_k(totals: Accumulator, slot_count: int, rule: int, buffers: FloatArray, k: int) -> int:
    _compute_raw_scores(totals, slot_count, rule)
    scores, size, threshold = totals.scores, 0, -np.inf
    for slot in range(EXCLUDED_SLOT + 1, slot_count):
        if scores[to_index(slot)] >= threshold:
            score = scores[slot] if rule == MAX else round_score(scores[slot])
            support = round_score(
                accumulator.get_divisor(totals, slot) if rule == MEAN else accumulator.get_total(totals, slot)
            )
            entry = score, support, -float(totals.candidates[slot]), totals.labels[slot]
            size = top_k_buffer.push_entry(buffers, size, k, entry)
            threshold = top_k_buffer.get_threshold(buffers, size, k, -np.inf) - MAX_ROUNDING_ERROR
    return size


@inline_kernel
def _score_rows(
    product: Product, totals: Accumulator, sums: FloatArray, start: int, buffers: FloatArray, sizes: IntArray, k: int
) -> None:
    indptr, excluded_candidates, _ = product.excluded
    for row in range(start, start + len(sizes)):
        excluded = excluded_candidates[indptr[row] : indptr[row + 1]]
        if product.rule == SUM and dense_sums.has_many_terms(product.weights, product.lists, row, sums):
            term_count = dense_sums.add_lists(product.weights, product.lists, row, sums)
            sizes[row - start] = dense_sums.select_top_k(sums, excluded, term_count, buffers[row - start], k)
            # Scores of 0 or less need the sparse accumulator, which distinguishes them from no term.
            if top_k_buffer.get_threshold(buffers[row - start], sizes[row - start], k, 0.0) > 2 * MAX_ROUNDING_ERROR:
                continue
        for candidate in excluded:
            totals.candidate_slots[candidate] = EXCLUDED_SLOT
        slot_count = _add_lists(product, totals, row)
        sizes[row - start] = _select_top_k(totals, slot_count, product.rule, buffers[row - start], k)
        accumulator.reset_slots(totals, slot_count, product.rule in (MAX, LABELED_SUM))
        for candidate in excluded:
            totals.candidate_slots[candidate] = UNVISITED
