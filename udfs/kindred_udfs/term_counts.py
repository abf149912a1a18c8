"""Counts the terms of each text, without one row per occurrence.

ASCII letters are lowercased, and ASCII characters other than letters and digits separate terms. All other bytes are
copied, so text that is not ASCII must have passed through the tokenizer's SQL.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kindred_udfs.compiled import IntArray, inline_kernel, kernel, to_index

type ByteArray = NDArray[np.uint8]

# Each byte as it appears in a term, or 0 for a separator.
TERM_BYTES = np.array([ord(char.lower()) * char.isalnum() for char in map(chr, range(128))] + [*range(128, 256)], "u1")
COMMA = ord(",")
# A term's code is its bytes as a number in this base, modulo 2^64. Terms of up to 7 bytes have distinct codes.
CODE_BASE, MAX_UNIQUE_CODE_LENGTH = np.uint64(257), 7
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@inline_kernel
def mix_bits(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(32))) * GOLDEN_RATIO
    value = (value ^ (value >> np.uint64(29))) * GOLDEN_RATIO
    return value ^ (value >> np.uint64(32))


@inline_kernel
def is_same_term(term_data: ByteArray, term_offsets: IntArray, codes: IntArray, left: int, right: int) -> bool:
    left_start, right_start = term_offsets[to_index(left)], term_offsets[to_index(right)]
    length = term_offsets[to_index(left + 1)] - left_start - 1
    is_same: bool = codes[to_index(left)] == codes[to_index(right)]
    is_same &= length == term_offsets[to_index(right + 1)] - right_start - 1
    if is_same and length > MAX_UNIQUE_CODE_LENGTH:
        for index in range(length):
            is_same &= term_data[to_index(left_start + index)] == term_data[to_index(right_start + index)]
    return bool(is_same)


@inline_kernel
def count_text_terms(
    text: ByteArray, slots: IntArray, codes: IntArray, term_offsets: IntArray, term_data: ByteArray, counts: IntArray
) -> int:
    """Write the distinct terms, each followed by a comma, and return their number. `slots` is an empty hash table."""
    term_count, position, mask = 0, 0, to_index(len(slots) - 1)
    while position < len(text):
        # Each occurrence is appended to term_data, and is overwritten unless it is the term's first.
        start = stop = term_offsets[to_index(term_count)]
        code = np.uint64(0)
        while position < len(text):
            byte = TERM_BYTES[text[to_index(position)]]
            if byte == 0:
                break
            term_data[to_index(stop)] = byte
            code = code * CODE_BASE + np.uint64(byte)
            stop += 1
            position += 1
        position += 1
        if stop > start:
            term_data[to_index(stop)] = COMMA
            term_offsets[to_index(term_count + 1)], codes[to_index(term_count)] = stop + 1, code
            slot = (code * GOLDEN_RATIO) >> np.uint64(32) & mask
            while slots[slot] >= 0 and not is_same_term(term_data, term_offsets, codes, slots[slot], term_count):
                slot = (slot + np.uint64(1)) & mask
            if slots[slot] < 0:
                slots[slot], counts[to_index(term_count)] = term_count, 0
                term_count += 1
            counts[to_index(slots[slot])] += 1
    return term_count


@kernel
def collect_terms(
    data: ByteArray, text_offsets: IntArray, feature_data: ByteArray, frequencies: IntArray, slots: IntArray
) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    """Fill `feature_data` and `frequencies`. Return the texts' offsets in each, total frequencies and hashes."""
    text_count = len(text_offsets) - 1
    feature_offsets, list_offsets = np.zeros(text_count + 1, np.int64), np.zeros(text_count + 1, np.int64)
    totals, hashes = np.zeros(text_count, np.int64), np.zeros(text_count, np.uint64)
    codes, term_offsets = np.empty(len(slots), np.uint64), np.zeros(len(slots), np.int64)
    for index in range(text_count):
        text, counts = data[text_offsets[index] : text_offsets[index + 1]], frequencies[list_offsets[index] :]
        slot_count = 2
        while slot_count <= len(text):
            slot_count *= 2
        slots[:slot_count] = -1
        term_data = feature_data[feature_offsets[index] :]
        term_count = count_text_terms(text, slots[:slot_count], codes, term_offsets, term_data, counts)
        feature_offsets[index + 1] = feature_offsets[index] + max(term_offsets[term_count] - 1, 0)
        list_offsets[index + 1] = list_offsets[index] + term_count
        for term in range(term_count):
            totals[index] += counts[term]
            hashes[index] += mix_bits(mix_bits(codes[term]) + np.uint64(counts[term]))
    return feature_offsets, list_offsets, totals, hashes


def count_terms(texts: pa.ChunkedArray) -> pa.StructArray:
    """For each text: its distinct terms joined by commas, their frequencies, and a hash that ignores their order."""
    array = texts.cast(pa.large_string()).combine_chunks()
    _, offset_buffer, data_buffer = array.buffers()
    text_offsets = np.frombuffer(offset_buffer, np.int64)[array.offset : array.offset + len(array) + 1].copy()
    data = np.frombuffer(memoryview(data_buffer).toreadonly(), np.uint8)
    feature_data, frequencies = np.empty(len(data) + 1, np.uint8), np.empty((len(data) + len(array)) // 2, np.int32)
    slots = np.empty(1 << int(np.diff(text_offsets).max(initial=1)).bit_length(), np.int32)
    feature_offsets, list_offsets, totals, hashes = collect_terms(data, text_offsets, feature_data, frequencies, slots)

    features = pa.LargeStringArray.from_buffers(len(array), pa.py_buffer(feature_offsets), pa.py_buffer(feature_data))
    frequency_lists = pa.LargeListArray.from_arrays(list_offsets, frequencies[: list_offsets[-1]])
    return pa.StructArray.from_arrays(
        [features, frequency_lists, np.diff(list_offsets), totals, hashes.view(np.int64)],
        ["features", "frequencies", "feature_count", "total_frequency", "terms_hash"],
    )
