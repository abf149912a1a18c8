"""Fits the weights of the top_picks ranker: a softmax over each user's candidates, by Newton's method.

The table `examples` has one row per candidate: `user_index`, `snapshot`, `label`, and one column per key of the option
`built_in_weights`. The result has `feature_index` and `weight`, and is empty when the built-in weights should apply.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from kindred_udfs.jobs import Job

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]

# The L2 penalty on the distance from the built-in weights. It is constant, so its influence falls as lists are added.
PRIOR_STRENGTH = 3.0
# A list's weight grows with this power of its label count, so that no single user dominates the fit.
LABEL_COUNT_EXPONENT = 0.25
MIN_USER_COUNT = 100
FOLD_COUNT = 3
NDCG_CUTOFF = 20
MAX_NEWTON_STEPS = 25
LOSS_TOLERANCE = 0.05
# Rounding removes the effect of the input's row order on the sums.
WEIGHT_DECIMALS = 4


@dataclass(frozen=True)
class CandidateLists:
    """The candidates of each (user, snapshot) in consecutive rows. Every list has a positive label."""

    features: Floats
    labels: Floats
    sizes: Integers
    user_indices: Integers

    @classmethod
    def from_table(cls, examples: pa.Table, feature_names: list[str]) -> Self:
        users, snapshots, labels = (examples[name].to_numpy() for name in ("user_index", "snapshot", "label"))
        list_keys = users.astype(np.int64) * (snapshots.max() + 1) + snapshots
        rows = np.flatnonzero(np.isin(list_keys, list_keys[labels > 0]))
        rows = rows[np.argsort(list_keys[rows], kind="stable")]
        _, starts, sizes = np.unique(list_keys[rows], return_index=True, return_counts=True)
        features = np.column_stack([examples[name].to_numpy()[rows] for name in feature_names])
        return cls(features, labels[rows].astype(np.float64), sizes, users[rows][starts].astype(np.int64))

    def select_lists(self, is_selected: NDArray[np.bool_]) -> Self:
        rows = is_selected.repeat(self.sizes)
        return type(self)(
            self.features[rows], self.labels[rows], self.sizes[is_selected], self.user_indices[is_selected]
        )

    def get_starts(self) -> Integers:
        return self.sizes.cumsum() - self.sizes

    def sum_by_list(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.get_starts())


def run(job: Job) -> Iterator[pa.RecordBatch]:
    examples, built_in = job.tables.pop("examples"), job.options["built_in_weights"]
    if len(examples) == 0:
        return
    lists = CandidateLists.from_table(examples, list(built_in))
    del examples
    if len(np.unique(lists.user_indices)) < MIN_USER_COUNT:
        return
    prior = np.array(list(built_in.values()), np.float64)
    # BLAS threads busy-wait, which starves the database's threads.
    with threadpool_limits(1):
        weights = fit_weights(lists, prior, prior)
        gain = cross_validate_gain(lists, prior, weights)
    if gain > 0:
        yield pa.record_batch({"feature_index": np.arange(len(weights)), "weight": weights.round(WEIGHT_DECIMALS)})


def fit_weights(lists: CandidateLists, prior: Floats, initial_weights: Floats) -> Floats:
    """Minimize the cross-entropy between each list's softmax and its labels, plus the penalty around `prior`."""
    features, sizes, starts = lists.features, lists.sizes, lists.get_starts()
    label_counts = lists.sum_by_list(lists.labels)
    list_weights = label_counts**LABEL_COUNT_EXPONENT
    list_weights /= list_weights.mean()
    targets = lists.labels * (list_weights / label_counts).repeat(sizes)

    def compute_loss(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights
        scores -= np.maximum.reduceat(scores, starts).repeat(sizes)
        log_probabilities = scores - np.log(lists.sum_by_list(np.exp(scores))).repeat(sizes)
        penalty = PRIOR_STRENGTH / 2 * ((weights - prior) ** 2).sum()
        return float(penalty - targets @ log_probabilities), np.exp(log_probabilities)

    weights = initial_weights
    loss, probabilities = compute_loss(weights)
    for _ in range(MAX_NEWTON_STEPS):
        expected = probabilities * list_weights.repeat(sizes)
        gradient = (expected - targets) @ features + PRIOR_STRENGTH * (weights - prior)
        means = csr_array((probabilities, np.arange(len(features)), np.append(starts, len(features)))) @ features
        scaled = features * np.sqrt(expected)[:, None]
        hessian = scaled.T @ scaled - (means.T * list_weights) @ means + PRIOR_STRENGTH * np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < LOSS_TOLERANCE:
            return weights - step
        while (trial := compute_loss(weights - step))[0] > loss:
            step /= 2
        weights, (loss, probabilities) = weights - step, trial
    return weights


def cross_validate_gain(lists: CandidateLists, prior: Floats, initial_weights: Floats) -> float:
    """The mean NDCG of weights that were fitted on other users, minus that of `prior`."""
    gains = []
    for fold in range(FOLD_COUNT):
        is_held_out = lists.user_indices % FOLD_COUNT == fold
        weights = fit_weights(lists.select_lists(~is_held_out), prior, initial_weights)
        held_out = lists.select_lists(is_held_out)
        gains.append(compute_ndcg(held_out, weights) - compute_ndcg(held_out, prior))
    return float(np.concatenate(gains).mean())


def compute_ndcg(lists: CandidateLists, weights: Floats) -> Floats:
    """Each list's NDCG. Among equal scores, positive labels rank last, so the row order has no effect."""
    list_indices = np.arange(len(lists.sizes)).repeat(lists.sizes)
    order = np.lexsort((lists.labels, -(lists.features @ weights).round(9), list_indices))
    positions = np.arange(len(order)) - lists.get_starts()[list_indices]
    discounts = (positions < NDCG_CUTOFF) / np.log2(positions + 2)
    ideal = lists.sum_by_list(discounts * (positions < lists.sum_by_list(lists.labels)[list_indices]))
    return lists.sum_by_list(discounts * lists.labels[order]) / ideal
