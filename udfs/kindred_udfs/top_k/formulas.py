"""The formulas of macros/top_k/measures.sql and macros/top_k/arithmetic.sql, operation for operation."""

import math

import numpy as np

from kindred_udfs.compiled import inline_kernel

COOCCURRENCE, TANIMOTO, CITYBLOCK, LOGLIKELIHOOD, COSINE, EUCLIDEAN = range(6)
MEASURES = {
    "cooccurrence": COOCCURRENCE,
    "tanimoto": TANIMOTO,
    "cityblock": CITYBLOCK,
    "loglikelihood": LOGLIKELIHOOD,
    "cosine": COSINE,
    "pearson": COSINE,  # SQL has already centered the ratings.
    "euclidean": EUCLIDEAN,
}
MAX_ROUNDING_ERROR = 1e-12  # the maximum that round_score() adds
MAX_FINE_PART = 2.0**-20  # of split_summand()


@inline_kernel
def round_score(value: float) -> float:
    return float(np.floor(value * 1e12 + 0.5) / 1e12) if abs(value) < 4096 else value


@inline_kernel
def split_summand(value: float) -> tuple[float, float]:
    """A coarse and a fine part, each on a grid where sums are exact in any order."""
    coarse = (value + 6442450944.0) - 6442450944.0
    return coarse, ((value - coarse) + 0.0234375) - 0.0234375


@inline_kernel
def _compute_g_term(observed: float, row: float, column: float, total: float) -> float:
    return observed * math.log(observed * total / (row * column)) if observed > 0 and row * column > 0 else 0.0


@inline_kernel
def compute_similarity(measure: int, shared: float, norm_a: float, norm_b: float, total: float) -> float:
    """`shared` is two vectors' dot product, `norm_a` and `norm_b` are their squared lengths."""
    if measure == COSINE:
        return math.sqrt(shared * shared / (norm_a * norm_b)) if shared > 0 else 0.0
    if measure == COOCCURRENCE:
        return shared
    if measure == TANIMOTO:
        return shared / (norm_a + norm_b - shared)
    if measure == CITYBLOCK:
        return 1 / (1 + norm_a + norm_b - 2 * shared)
    if measure == EUCLIDEAN:
        squared_distance = norm_a + norm_b - 2 * shared
        return 1 / (1 + math.sqrt(squared_distance)) if squared_distance > 1e-13 * (norm_a + norm_b) else 1.0
    diagonal = _compute_g_term(shared, norm_a, norm_b, total) + _compute_g_term(
        total - norm_a - norm_b + shared, total - norm_a, total - norm_b, total
    )
    off_diagonal = _compute_g_term(norm_a - shared, norm_a, total - norm_b, total) + _compute_g_term(
        norm_b - shared, total - norm_a, norm_b, total
    )
    return round_score(1 - 1 / (1 + max(2 * (diagonal + off_diagonal), 0.0)))
