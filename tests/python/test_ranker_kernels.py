"""The kernels `ranker` and `low_rank`, against SciPy's optimizer and an exact eigendecomposition."""

import numpy as np
import pyarrow as pa
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from kindred_udfs import jobs

TRUE_WEIGHTS = np.array([1.5, -1.0, 0.0])


def generate_lists(user_count):
    rng = np.random.default_rng(0)
    features = rng.standard_normal((user_count, 30, 3))
    return features, features @ TRUE_WEIGHTS + rng.gumbel(size=(user_count, 30)) > 4.5


def run_ranker(features, labels, built_in_weights):
    columns = {"user_index": np.arange(len(labels)).repeat(30), "snapshot": np.ones(labels.size, int)}
    columns |= {"label": labels.ravel().astype(int)} | dict(zip("abc", features.reshape(-1, 3).T, strict=True))
    examples = pa.table(columns).take(np.random.default_rng(1).permutation(labels.size))
    options = {"built_in_weights": dict(zip("abc", built_in_weights, strict=True))}
    batches = jobs.run("ranker", jobs.Job(options, {"examples": examples}, 1, print))
    return [weight for batch in batches for weight in batch["weight"].to_pylist()]


def test_weights_minimize_the_penalized_cross_entropy():
    (features, labels), prior = generate_lists(300), np.array([0.0, 1.0, 2.0])
    counts = labels.sum(axis=1)
    list_weights = counts**0.25 / (counts[counts > 0] ** 0.25).mean() / np.maximum(counts, 1)

    def compute_loss(weights):
        likelihoods = (log_softmax(features @ weights, axis=1) * labels).sum(axis=1)
        return 1.5 * ((weights - prior) ** 2).sum() - list_weights @ likelihoods

    assert run_ranker(features, labels, prior) == pytest.approx(minimize(compute_loss, prior).x, abs=2e-3)


def test_built_in_weights_stay_with_few_users_or_no_validated_gain():
    assert run_ranker(*generate_lists(99), np.zeros(3)) == []
    features, _ = generate_lists(300)
    scores = features @ TRUE_WEIGHTS
    assert run_ranker(features, scores == scores.max(axis=1, keepdims=True), TRUE_WEIGHTS) == []
    assert run_ranker(features, np.zeros((300, 30), bool), TRUE_WEIGHTS) == []


def test_low_rank_term_matches_an_exact_eigendecomposition():
    rng = np.random.default_rng(0)
    user_groups, item_groups = rng.integers(0, 4, 600), rng.choice(4, 80, p=[0.4, 0.3, 0.2, 0.1])
    liked = rng.random((600, 80)) < np.where(user_groups[:, None] == item_groups, 0.9, 0.02)
    users, items = (keys.astype(np.int32) for keys in liked.nonzero())
    weights, user_counts = liked.sum(axis=1) ** -0.25, liked.sum(axis=0)
    left, right = (keys.astype(np.int32) for keys in np.ones((80, 80)).nonzero())
    item_columns = {"item_node": np.arange(80), "item_id": list(map(str, range(80))), "snapshot": np.zeros(80, int)}
    tables = {
        "links": pa.table({"item_node": left, "neighbor_node": right, "strength": np.ones(len(left))}),
        "likes": pa.table({"user_node": users, "item_node": items, "weight": weights[users]}),
        "items": pa.table(item_columns | {"user_count": user_counts}),
    }
    result = pa.Table.from_batches(jobs.run("low_rank", jobs.Job({"rank": 4}, tables, 2, print)))

    matrix = liked * weights[:, None] * user_counts**-0.25
    values, vectors = np.linalg.eigh(matrix.T @ matrix)
    values, vectors = values[-4:], vectors[:, -4:] * user_counts[:, None] ** -0.25
    term = vectors * (values.mean() - values) @ vectors.T
    assert result["strength"].to_numpy() - 1 == pytest.approx(term.ravel(), abs=0.05 * np.abs(term).max())
