"""Lets a sparse scan skip the longest postings.

A candidate that shares m keys with a row has at least one besides the row's m - 1 most frequent, so the postings of
those need no visit (MaxScore: Turtle and Flood, 1995). Each candidate has a 64-bit Bloom filter of its frequent keys,
which bounds how many of the skipped keys it has. Inner keys are numbered in descending order of frequency.
"""

import numpy as np

from kindred_udfs.compiled import IntArray, inline_kernel, kernel, to_index
from kindred_udfs.top_k.sparse import CsrMatrix

FREQUENT_KEY_COUNT = 1024  # more would fill the signatures
MIN_FREQUENT_SHARE = 0.75
MAX_SKIPPED_KEYS = 16
MIN_SKIPPED_POSTINGS = 64  # shorter ones are cheaper to count


def is_skewed(row_counts: IntArray, candidate_counts: IntArray) -> bool:
    """Whether the frequent keys cause enough of a scan's visits. The arguments have a count for each inner key."""
    frequent_visit_count = row_counts[:FREQUENT_KEY_COUNT] @ candidate_counts[:FREQUENT_KEY_COUNT]
    return bool(frequent_visit_count > MIN_FREQUENT_SHARE * (row_counts @ candidate_counts))


@inline_kernel
def get_signature_bit(inner_key: int) -> int:
    """The key's bit, or 0 for a key that is not frequent."""
    return to_index(inner_key < FREQUENT_KEY_COUNT) << to_index(inner_key & 63)  # type: ignore[no-any-return]


@kernel
def compute_signatures(entries: CsrMatrix) -> IntArray:
    signatures = np.zeros(len(entries.indptr) - 1, np.uint64)
    for row in range(len(signatures)):
        for inner_key in entries.indices[entries.indptr[row] : entries.indptr[row + 1]]:
            signatures[row] |= get_signature_bit(inner_key)
    return signatures


@kernel
def find_frequent_keys(indptr: IntArray, inner_keys: IntArray) -> IntArray:
    """Each row's most frequent keys in ascending order, padded with FREQUENT_KEY_COUNT."""
    frequent_keys = np.full((len(indptr) - 1, MAX_SKIPPED_KEYS), FREQUENT_KEY_COUNT, np.uint16)
    for row in range(len(frequent_keys)):
        for inner_key in inner_keys[indptr[row] : indptr[row + 1]]:
            if inner_key < frequent_keys[row, -1]:
                larger_key = inner_key
                for slot in range(MAX_SKIPPED_KEYS):
                    stored_key = frequent_keys[row, slot]
                    frequent_keys[row, slot], larger_key = min(stored_key, larger_key), max(stored_key, larger_key)
    return frequent_keys


@inline_kernel
def choose_skipped_keys(frequent_keys: IntArray, postings: CsrMatrix, max_count: int) -> tuple[int, int]:
    """The signature of the keys to skip, each with a bit of its own, and the first key that is not skipped."""
    signature, first_visited_key = to_index(0), 0
    for inner_key in frequent_keys[:max_count]:
        bit = get_signature_bit(inner_key)
        if (
            not bit
            or bit & signature
            or postings.indptr[inner_key + 1] - postings.indptr[inner_key] < MIN_SKIPPED_POSTINGS
        ):
            break
        signature, first_visited_key = signature | bit, inner_key + 1
    return signature, first_visited_key
