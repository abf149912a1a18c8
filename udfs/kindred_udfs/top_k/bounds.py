"""Lower bounds on the count that a candidate must share with a row to reach the row's score threshold.

Candidates are sorted by size, so a contiguous block has a narrow range of sizes. Every measure grows
with the shared count and shrinks with the candidate's size, which gives one bound per block.
"""

from kindred_udfs.compiled import inline_kernel
from kindred_udfs.top_k.formulas import COSINE, LOGLIKELIHOOD, compute_similarity


@inline_kernel
def may_reach_threshold(
    measure: int, shared: float, norm_a: float, norm_b: float, total: float, threshold: float
) -> bool:
    """A prefilter with false positives only. For cosine it avoids the division and the square root."""
    if measure == COSINE:
        return shared * shared >= max(threshold - 1e-9, 0.0) ** 2 * norm_a * norm_b
    return compute_similarity(measure, shared, norm_a, norm_b, total) >= threshold - 1e-9


@inline_kernel
def can_reach_threshold(
    measure: int, shared: int, norm_a: float, min_norm: float, total: float, threshold: float
) -> bool:
    norm_b = max(min_norm, float(shared))
    if measure == LOGLIKELIHOOD and shared * total < norm_a * norm_b:
        return False
    return compute_similarity(measure, float(shared), norm_a, norm_b, total) >= threshold


@inline_kernel
def has_negative_association(measure: int, norm_a: float, max_norm: float, total: float, threshold: float) -> bool:
    """Whether log-likelihood can reach `threshold` by sharing far fewer entries than expected under independence."""
    if measure != LOGLIKELIHOOD or norm_a * max_norm <= total:
        return False
    return norm_a + max_norm > total or compute_similarity(measure, 1.0, norm_a, max_norm, total) >= threshold


@inline_kernel
def find_min_shared_count(
    measure: int, norm_a: float, min_norm: float, max_norm: float, total: float, threshold: float
) -> int:
    """The minimum shared count that can reach `threshold`, or the maximum possible count plus 1 if none can."""
    if has_negative_association(measure, norm_a, max_norm, total, threshold):
        return 1
    low, high = 1, int(min(norm_a, max_norm)) + 1
    while low < high:
        middle = (low + high) >> 1
        if can_reach_threshold(measure, middle, norm_a, min_norm, total, threshold):
            high = middle
        else:
            low = middle + 1
    return low
