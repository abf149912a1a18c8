"""item2vec: skip-gram with negative sampling, in which a like's contexts are sampled from the same user's likes.

Items are split into a fixed number of partitions. A task trains the input vectors of one partition against the
context vectors of one partition, and concurrent tasks share neither. So there are no data races, and the result
does not depend on the thread count.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kindred_udfs.compiled import IntArray, allocate_aligned, fastmath_kernel, inline_kernel, to_index
from kindred_udfs.id_order import renumber, sort_keys_by_id
from kindred_udfs.jobs import Job
from kindred_udfs.simd import add_scaled_row, dot_rows

type Vectors = NDArray[np.float32]

CONTEXTS_PER_LIKE = 9  # the mean of word2vec's window of 8
INITIAL_RATE, CONTINUED_RATE, FINAL_RATE = 0.1, 0.03, 0.0005
SUBSAMPLING_THRESHOLD, NOISE_EXPONENT = 1e-3, 0.75  # word2vec's defaults
PARTITION_COUNT = 4  # also the maximum number of threads
BATCHES_PER_EPOCH = 8
NOISE_ENTRIES_PER_ITEM = 16
MINIBATCH_SIZE = 16


class Model(NamedTuple):
    """Row r belongs to partition r % PARTITION_COUNT."""

    inputs: Vectors
    contexts: Vectors


class Likes(NamedTuple):
    """Item rows in CSR format, with one range per user and partition."""

    indptr: IntArray
    rows: IntArray


class Noise(NamedTuple):
    """The negative samples of one partition."""

    rows: IntArray  # each row is repeated in proportion to its probability
    samples_per_context: float


def run(job: Job) -> Iterator[pa.RecordBatch]:
    items = job.tables["items"]
    if len(items) == 0:
        return
    items = items.append_column("id_rank", pc.index_in(items["item_key"], sort_keys_by_id(job.tables["item_ids"])))
    # In order of popularity, so that the partitions have similar numbers of likes.
    items = items.sort_by([("users", "descending"), ("id_rank", "ascending")])
    keys, dimension_count = items["item_key"].to_numpy(), job.options["dimensions"]
    rng = np.random.default_rng(job.options["seed"])
    model = Model(*(allocate_vectors(len(keys), dimension_count) for _ in Model._fields))
    model.inputs[:] = rng.uniform(-1, 1, model.inputs.shape) / dimension_count
    is_restored = restore_checkpoint(model, keys, job.tables["checkpoint"])
    if len(job.tables["likes"]):
        train_model(model, items, job, CONTINUED_RATE if is_restored else INITIAL_RATE, rng)
    yield pa.record_batch(
        {
            "item_key": np.repeat(keys, dimension_count),
            "dimension": np.tile(np.arange(1, dimension_count + 1), len(keys)),
            "value": model.inputs.ravel(),
            "context": model.contexts.ravel(),
        }
    )


def allocate_vectors(row_count: int, dimension_count: int) -> Vectors:
    size = row_count * dimension_count
    return allocate_aligned(np.zeros, size // 2 + 1, np.float64).view(np.float32)[:size].reshape(row_count, -1)


def find_rows(keys: IntArray, column: pa.ChunkedArray) -> IntArray:
    """The index in `keys` of each value of `column`, or -1."""
    rows: IntArray = pc.index_in(column, pa.array(keys)).fill_null(-1).to_numpy()
    return rows


def restore_checkpoint(model: Model, keys: IntArray, checkpoint: pa.Table) -> bool:
    """Load both layers, unless the checkpoint has another dimension count. A new item keeps its random vector."""
    dimensions = checkpoint["dimension"].to_numpy()
    if dimensions.max(initial=0) != model.inputs.shape[1]:
        return False
    rows = find_rows(keys, checkpoint["item_key"])
    is_current = rows >= 0
    indexes = rows[is_current], dimensions[is_current] - 1
    model.inputs[indexes] = checkpoint["value"].to_numpy()[is_current]
    model.contexts[indexes] = checkpoint["context"].to_numpy()[is_current]
    return True


def build_noise(user_counts: IntArray, partition: int, negative_count: int) -> Noise:
    weights = user_counts**NOISE_EXPONENT
    rows = np.arange(partition, len(weights), PARTITION_COUNT, dtype=np.uint32)
    repeats = np.rint(weights[rows] / weights.mean() * NOISE_ENTRIES_PER_ITEM).astype(int).clip(min=1)
    return Noise(rows.repeat(repeats), negative_count * weights[rows].sum() / weights.sum())


def sample_epochs(likes: pa.Table, items: pa.Table, rng: np.random.Generator) -> Iterator[Likes]:
    """Each epoch's likes, with frequent items subsampled. The order of the input rows has no effect."""
    rows = find_rows(items["item_key"].to_numpy(), likes["item_key"])
    ranges = likes["user_key"].to_numpy().astype(np.int64) * PARTITION_COUNT + rows % PARTITION_COUNT
    ranges, rows = np.divmod(np.sort(ranges * len(items) + rows), len(items))
    user_keys = ranges // PARTITION_COUNT
    user_keys = user_keys[np.diff(user_keys, prepend=-1) > 0]
    range_starts = (user_keys[:, None] * PARTITION_COUNT + np.arange(PARTITION_COUNT)).ravel()
    indptr, rows = np.append(np.searchsorted(ranges, range_starts), len(rows)), rows.astype(np.uint32)
    del ranges

    user_counts = items["users"].to_numpy()
    ratios = SUBSAMPLING_THRESHOLD * user_counts.sum() / user_counts
    keep_probabilities = (np.sqrt(ratios) + ratios).astype(np.float32)[rows]
    while True:
        is_kept = rng.random(len(rows), np.float32) < keep_probabilities
        yield Likes(indptr - np.searchsorted(np.flatnonzero(~is_kept), indptr), rows[is_kept])


def train_model(model: Model, items: pa.Table, job: Job, initial_rate: float, rng: np.random.Generator) -> None:
    partitions = range(PARTITION_COUNT)
    noises = [build_noise(items["users"].to_numpy(), partition, job.options["negatives"]) for partition in partitions]
    rates = np.linspace(initial_rate, FINAL_RATE, job.options["epochs"] * BATCHES_PER_EPOCH, dtype=np.float32)
    all_likes = renumber(job.tables.pop("likes"), "user_key", sort_keys_by_id(job.tables["user_ids"]))
    epochs, train_block = sample_epochs(all_likes, items, rng), compile_trainer(model.inputs.shape[1])
    with ThreadPoolExecutor(job.threads) as pool:
        for epoch_rates, likes in zip(rates.reshape(-1, BATCHES_PER_EPOCH), epochs, strict=False):
            batches = np.array_split(rng.permutation(len(likes.indptr) // PARTITION_COUNT), BATCHES_PER_EPOCH)
            for rate, users in zip(epoch_rates, batches, strict=True):
                for shift in rng.permutation(PARTITION_COUNT):
                    tasks = []
                    for source, target in enumerate(np.roll(partitions, shift)):
                        seed = rng.integers(2**63)
                        tasks.append(
                            pool.submit(train_block, model, likes, users, source, target, noises[target], rate, seed)
                        )
                    for task in tasks:
                        task.result()


@inline_kernel
def _sample_integer(state: int, bound: int) -> tuple[int, int]:
    """The next state of a 64-bit linear congruential generator, and a uniform integer below `bound`."""
    state = state * to_index(6364136223846793005) + to_index(1442695040888963407)
    return state, ((state >> to_index(32)) * to_index(bound)) >> to_index(32)


@inline_kernel
def _round_randomly(state: int, value: float) -> tuple[int, int]:
    """The next state, and an integer whose expectation is `value`."""
    state, fraction = _sample_integer(state, 1 << 16)
    return state, int(value + fraction / (1 << 16))


@inline_kernel
def _compute_sigmoid(value: np.float32) -> np.float32:
    """(1 + tanh(value / 2)) / 2 by a Padé approximant, which vectorizes. The absolute error is below 0.001."""
    x = min(max(value * np.float32(0.5), np.float32(-3.6)), np.float32(3.6))
    square = x * x
    numerator = x * (np.float32(945) + square * (np.float32(105) + square))
    denominator = np.float32(945) + square * (np.float32(420) + square * np.float32(15))
    return np.float32(0.5) + np.float32(0.5) * numerator / denominator


@cache
def compile_trainer(width: int) -> Callable[..., None]:
    """A closure, which makes the dimension count `width` a compile-time constant."""

    @fastmath_kernel
    def train_block(
        model: Model, likes: Likes, users: IntArray, source: int, target: int, noise: Noise, rate: float, seed: int
    ) -> None:
        """Train the input vectors of partition `source` against the context vectors of partition `target`."""
        inputs, contexts = model
        state, is_diagonal = to_index(seed), source == target
        capacity = int(CONTEXTS_PER_LIKE * (1 + noise.samples_per_context)) + 3
        samples, steps = np.empty(capacity, np.uint32), np.zeros(MINIBATCH_SIZE, np.float32)
        gradient = np.empty((1, width), np.float32)
        for user in users:
            indptr = likes.indptr[user * PARTITION_COUNT :]
            other_count = indptr[PARTITION_COUNT] - indptr[0] - 1
            context_count = min(other_count, CONTEXTS_PER_LIKE)
            choice_count = indptr[target + 1] - indptr[target] - is_diagonal
            expected_positives = context_count * choice_count / max(other_count, 1)
            for like in range(indptr[source], indptr[source + 1]):
                state, positive_count = _round_randomly(state, expected_positives)
                state, negative_count = _round_randomly(state, context_count * noise.samples_per_context)
                sample_count, row = positive_count + negative_count, likes.rows[like]
                for sample in range(positive_count):
                    state, choice = _sample_integer(state, choice_count)
                    other = indptr[target] + np.int64(choice)
                    samples[sample] = likes.rows[to_index(other + (is_diagonal & (other >= like)))]
                for sample in range(to_index(positive_count), to_index(sample_count)):
                    state, choice = _sample_integer(state, len(noise.rows))
                    samples[sample] = noise.rows[choice]

                # Samples in a minibatch do not see each other's updates, so a larger one can diverge.
                for start in range(0, sample_count, MINIBATCH_SIZE):
                    minibatch = samples[start : min(start + MINIBATCH_SIZE, sample_count)]
                    for index in range(len(minibatch)):
                        steps[index] = dot_rows(width, inputs, row, contexts, minibatch[index])
                    for index in range(len(steps)):  # whole vectors, without a scalar remainder loop
                        label = np.float32(start + index < positive_count)
                        steps[index] = rate * (label - _compute_sigmoid(steps[index]))
                    for dimension in range(width):
                        gradient[0, dimension] = 0
                    for index in range(len(minibatch)):
                        add_scaled_row(width, gradient, 0, contexts, minibatch[index], steps[index])
                        add_scaled_row(width, contexts, minibatch[index], inputs, row, steps[index])
                    add_scaled_row(width, inputs, row, gradient, 0, 1)

    return train_block
