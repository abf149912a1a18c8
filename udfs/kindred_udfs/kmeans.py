"""Groups users by the direction of the mean of their items' vectors."""

import warnings
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2, vq
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from kindred_udfs.id_order import renumber, sort_keys_by_id
from kindred_udfs.jobs import Job

Vectors = NDArray[np.float32]

ITERATIONS = 20
MAX_CLUSTERS = 256
FITTED_USERS_PER_CLUSTER = 200
SEEDING_USERS = 2000
USERS_PER_BATCH = 50_000


def run(job: Job) -> Iterator[pa.RecordBatch]:
    if len(job.tables["vectors"]) == 0:
        return
    sorted_users, sorted_items = (sort_keys_by_id(job.tables[name]) for name in ("user_ids", "item_ids"))
    likes = renumber(renumber(job.tables.pop("likes"), "user_key", sorted_users), "item_key", sorted_items)
    user_indexes, user_vectors = compute_user_vectors(likes, renumber(job.tables["vectors"], "item_key", sorted_items))
    user_keys = sorted_users.take(user_indexes)
    cluster_count = job.options["clusters"] or min(round(0.75 * len(user_keys) ** 0.5), MAX_CLUSTERS)

    rng = np.random.default_rng(job.options["seed"])
    sample = user_vectors[rng.permutation(len(user_vectors))[: FITTED_USERS_PER_CLUSTER * cluster_count]]
    # SciPy's k-means++ is quadratic in the cluster count per point, so it runs on a smaller sample.
    seeding_sample = rng.permutation(np.unique(sample, axis=0))[: max(SEEDING_USERS, cluster_count)]
    # kmeans2 warns about empty clusters, which are harmless.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=UserWarning):
        initial_centers, _ = kmeans2(seeding_sample, min(cluster_count, len(seeding_sample)), 1, minit="++", rng=rng)
        centers, _ = kmeans2(sample, initial_centers, ITERATIONS, minit="matrix")

    for start in range(0, len(user_keys), USERS_PER_BATCH):
        batch = slice(start, start + USERS_PER_BATCH)
        with threadpool_limits(1):
            nearest, _ = vq(user_vectors[batch], centers)
        yield pa.record_batch({"user_key": user_keys[batch], "cluster_id": nearest + 1})


def compute_user_vectors(likes: pa.Table, components: pa.Table) -> tuple[NDArray[np.int32], Vectors]:
    item_keys, dimensions = components["item_key"].to_numpy(), components["dimension"].to_numpy()
    vectors = np.zeros((item_keys.max() + 1, dimensions.max()), np.float32)
    vectors[item_keys, dimensions - 1] = components["value"].to_numpy()
    # Negative sampling adds a common offset to all vectors, which carries no information.
    vectors -= vectors[np.unique(item_keys)].mean(axis=0)

    user_keys, rows = np.unique(likes["user_key"].to_numpy(), return_inverse=True)
    entries = np.ones(len(likes), np.float32), (rows, likes["item_key"].to_numpy())
    return user_keys, _normalize_rows(
        csr_array(entries, shape=(len(user_keys), len(vectors))) @ _normalize_rows(vectors)
    )


def _normalize_rows(vectors: Vectors) -> Vectors:
    normalized: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
    return normalized
