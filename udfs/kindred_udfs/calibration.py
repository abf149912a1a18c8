"""Multinomial logistic regression of training labels on their leave-one-out naive Bayes scores.

A label's logit is a weighted sum of its own three signals and a bias. Each weight is a value shared by all labels plus
a penalized deviation, so the parameter count is linear in the label count and a rare label keeps the shared values.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from kindred_udfs.jobs import Job

type FloatArray = NDArray[np.float64]

SIGNALS = ["score", "affinity", "relative_affinity"]
# The L2 penalty of a shared value. That of a deviation is 1.
SHARED_PENALTY = 0.1
# A document's loss is weighted by its label's document count to this power, which raises the recall of rare labels.
LABEL_SIZE_EXPONENT = -0.3


def fit_weights(
    signals: FloatArray, targets: NDArray[np.intp], label_sizes: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return weights[signal, label] and biases[label], given signals[signal, document, label]."""
    signal_count, document_count, label_count = signals.shape
    scales = np.sqrt(np.mean(signals**2, axis=(1, 2)))
    scales[scales == 0] = 1
    signals = signals / scales[:, None, None]
    log_priors = np.log(label_sizes) - np.log(label_sizes).mean()
    sample_weights = label_sizes[targets] ** LABEL_SIZE_EXPONENT
    sample_weights /= sample_weights.mean()
    rows = np.arange(document_count)

    # The biases are a fourth row of weights, whose shared value is a multiple of log_priors.
    patterns = np.vstack([np.ones((signal_count, label_count)), log_priors])
    shrinkage = (patterns**2).sum(axis=1, keepdims=True) + SHARED_PENALTY

    def compute_loss(parameters: FloatArray) -> tuple[float, FloatArray]:
        weights = parameters.reshape(-1, label_count)
        logits = np.einsum("sdl,sl->dl", signals, weights[:-1]) + weights[-1]
        logits -= logits.max(axis=1, keepdims=True)
        residuals = np.exp(logits)
        totals = residuals.sum(axis=1)
        loss = sample_weights @ (np.log(totals) - logits[rows, targets])
        residuals *= (sample_weights / totals)[:, None]
        residuals[rows, targets] -= sample_weights
        gradient = np.vstack([np.einsum("sdl,dl->sl", signals, residuals), residuals.sum(axis=0)])

        # The shared values that minimize the penalty have a closed form.
        shared = (patterns * weights).sum(axis=1, keepdims=True) / shrinkage
        deviations = weights - shared * patterns
        penalty = (deviations**2).sum() + SHARED_PENALTY * (shared**2).sum()
        return loss + penalty / 2, (gradient + deviations).ravel()

    # No weight is negative, so more evidence for a label never lowers its logit.
    bounds = [(0, None)] * (signal_count * label_count) + [(None, None)] * label_count
    options = {"maxiter": 200, "ftol": 1e-7, "maxcor": 30}
    result = minimize(compute_loss, 0.5 * patterns.ravel(), jac=True, bounds=bounds, options=options)
    weights = result.x.reshape(-1, label_count)
    return weights[:-1] / scales[:, None], weights[-1]


def run(job: Job) -> Iterator[pa.RecordBatch]:
    """`examples` has a row for each document and label. With too few documents, no rows are returned."""
    labels = job.tables["labels"].sort_by("label_index")
    examples = job.tables["examples"].sort_by([("example_index", "ascending"), ("label_index", "ascending")])
    if len(examples) < job.options["min_documents"] * len(labels):
        return
    signals = np.stack([examples[name].to_numpy().reshape(-1, len(labels)) for name in SIGNALS])
    targets = examples["is_own_label"].to_numpy().reshape(-1, len(labels)).argmax(axis=1)
    with threadpool_limits(1):
        weights, biases = fit_weights(signals, targets, labels["documents"].to_numpy())
    columns = {f"{name}_weight": row for name, row in zip(SIGNALS, weights, strict=True)}
    yield pa.record_batch({"label_index": labels["label_index"].to_numpy(), **columns, "bias": biases})
