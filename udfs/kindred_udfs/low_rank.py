"""The low-rank term of the item graph.

With N the user-by-item matrix, scaled by both degrees to the power -1/4, the graph is NᵀN. Its leading
eigenvectors are broad preferences, and the first few dominate the rest. Giving each of the leading ones
their mean eigenvalue adds V (mean - eigenvalues) Vᵀ to the graph. That is computed for the graph's
links only, so the cost never grows as users times items.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from kindred_udfs.compiled import FloatArray, IntArray, fastmath_kernel
from kindred_udfs.jobs import Job

Vectors = NDArray[np.float32]

MAX_RANK = 256
MAX_VECTOR_VALUES = 12_000_000
MAX_MULTIPLY_TERMS = 400_000_000  # likes times rank
POWER_STEPS = 3
COLUMNS_PER_TASK = 32
LINKS_PER_TASK = 250_000


def run(job: Job) -> Iterator[pa.RecordBatch]:
    """Correct `links`, separately for each snapshot in `items`. `likes` may hold only a sample of the users."""
    links, likes, items = (job.tables[name] for name in ("links", "likes", "items"))
    # The random start is assigned in id order, because keys depend on the order in which events arrived.
    items = items.drop_columns("item_id").take(pc.sort_indices(items["item_id"]))
    # BLAS threads busy-wait, which starves the database's threads.
    with threadpool_limits(1), ThreadPoolExecutor(job.threads) as pool:
        for snapshot in items["snapshot"].unique():
            snapshot_items = items.filter(pc.field("snapshot") == snapshot)
            indices = np.full(pc.max(items["item_node"]).as_py() + 1, -1, np.int32)
            indices[snapshot_items["item_node"].to_numpy()] = np.arange(len(snapshot_items))
            user_counts = snapshot_items["user_count"].to_numpy()
            eigenvectors, gains = factorize_graph(likes, indices, user_counts, job.options["rank"], pool)
            correct = partial(correct_links, indices=indices, eigenvectors=eigenvectors, gains=gains)
            yield from pool.map(correct, links.to_batches(LINKS_PER_TASK))


def factorize_graph(
    likes: pa.Table, indices: IntArray, user_counts: FloatArray, requested_rank: int | None, pool: ThreadPoolExecutor
) -> tuple[Vectors, Vectors]:
    """V and (mean - eigenvalues) for the items whose `indices` are not negative."""
    columns = indices[likes["item_node"].to_numpy()]
    is_included = columns >= 0
    columns, item_count = columns[is_included], len(user_counts)
    if len(columns) == 0:
        return np.zeros((item_count, 1), np.float32), np.zeros(1, np.float32)
    scale = (user_counts**-0.25).astype(np.float32)
    user_nodes, rows = np.unique(likes["user_node"].to_numpy()[is_included], return_inverse=True)
    values = (likes["weight"].to_numpy()[is_included] * scale[columns]).astype(np.float32)
    matrix = csr_array((values, (rows.astype(np.int32), columns)), shape=(len(user_nodes), item_count))
    # 32-bit sums depend on the row order, so rows are sorted by a hash of their values and not by key.
    matrix = matrix[np.argsort(matrix @ np.random.default_rng(0).random(item_count))]

    max_rank = min(MAX_RANK, MAX_VECTOR_VALUES // item_count, MAX_MULTIPLY_TERMS // len(columns))
    rank = requested_rank or min(int(len(columns) ** 0.5 / 4), max_rank)
    rank = max(1, min(rank, len(user_nodes) // 4, item_count // 4))
    eigenvalues, eigenvectors = compute_leading_eigenvectors(matrix, rank, pool)
    # Links are scaled by degree to the power -1/2, which is one more `scale` than N has.
    eigenvectors *= scale[:, None]
    sample_share = len(columns) / float(user_counts.sum())
    return eigenvectors, (eigenvalues.mean() - eigenvalues) / sample_share


def correct_links(links: pa.RecordBatch, indices: IntArray, eigenvectors: Vectors, gains: Vectors) -> pa.RecordBatch:
    """The links between items whose `indices` are not negative, with the low-rank term added to `strength`."""
    links = links.filter(indices[links["item_node"].to_numpy()] >= 0)
    left, right = (indices[links[name].to_numpy()] for name in ("item_node", "neighbor_node"))
    term = _compute_weighted_dots(left, right, eigenvectors, gains)
    return links.drop_columns("strength").append_column("strength", links["strength"].to_numpy() + term)


def compute_leading_eigenvectors(matrix: csr_array, rank: int, pool: ThreadPoolExecutor) -> tuple[Vectors, Vectors]:
    """Approximate eigenvalues and eigenvectors of matrixᵀ matrix, by subspace iteration from a fixed start."""

    def multiply_by_graph(vectors: Vectors) -> Vectors:
        slices = (vectors[:, start : start + COLUMNS_PER_TASK] for start in range(0, rank, COLUMNS_PER_TASK))
        return np.hstack(list(pool.map(lambda part: matrix.T @ (matrix @ part), slices)))

    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], rank), dtype=np.float32)
    for _ in range(POWER_STEPS):
        basis = _orthonormalize(multiply_by_graph(basis))
    eigenvalues, rotation = np.linalg.eigh(basis.T @ multiply_by_graph(basis))
    return eigenvalues, basis @ rotation


def _orthonormalize(vectors: Vectors) -> Vectors:
    """Through the small Gram matrix, which is much faster than QR. Directions lost in rounding become zero."""
    squares, rotation = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    lengths = np.sqrt(np.where(squares > 1e-7 * squares[-1], squares, np.inf))
    basis: Vectors = vectors @ (rotation / lengths).astype(np.float32)
    return basis


@fastmath_kernel
def _compute_weighted_dots(
    left: NDArray[np.int32], right: NDArray[np.int32], vectors: Vectors, gains: Vectors
) -> Vectors:
    dots = np.empty(len(left), np.float32)
    for pair in range(len(left)):
        first, second, total = vectors[left[pair]], vectors[right[pair]], np.float32(0)
        for dimension in range(len(gains)):
            total += first[dimension] * gains[dimension] * second[dimension]
        dots[pair] = total
    return dots
