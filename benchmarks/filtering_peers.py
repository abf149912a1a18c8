"""The same jobs by other libraries: Parquet in, Parquet out.

python -m benchmarks.filtering_peers LIBRARY users|items|rated-items EVENTS OUTPUT_DIRECTORY
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

THREADS = pa.cpu_count()


def find_neighbors(library: str, vectors: Any, k: int, threshold: float) -> Any:
    """Cosine neighbors of each row. Every library counts a row as its own best neighbor, so it finds one more."""
    if library == "similaripy":
        import similaripy

        result = similaripy.cosine(vectors, k=k + 1, threshold=threshold, verbose=False, format_output="csr")
    elif library == "implicit":
        from implicit.nearest_neighbours import CosineRecommender

        model = CosineRecommender(K=k + 1)
        model.fit(vectors.T.tocsr().astype(np.float64), show_progress=False)
        result = model.similarity
    else:
        from sparse_dot_topn import sp_matmul_topn

        normalized = sparse.diags(1 / sparse.linalg.norm(vectors, axis=1)).astype(np.float32) @ vectors
        result = sp_matmul_topn(normalized, normalized.T.tocsr(), top_n=k + 1, threshold=threshold, n_threads=THREADS)
    result = result.tocoo()
    mask = (result.row != result.col) & (result.data > threshold)
    return sparse.csr_matrix((result.data[mask], (result.row[mask], result.col[mask])), shape=result.shape)


def compute_recommendations(library: str, likes: Any, neighbors: Any, k: int) -> Any:
    if library == "similaripy":
        import similaripy

        return similaripy.dot_product(likes, neighbors, k=k, filter_cols=likes, verbose=False)
    from implicit.nearest_neighbours import ItemItemRecommender, NearestNeighboursScorer

    model = ItemItemRecommender()
    model.similarity, model.scorer = neighbors, NearestNeighboursScorer(neighbors)
    users = np.arange(likes.shape[0])
    items, scores = model.recommend(users, likes.astype(np.float64), N=k)
    result = items >= 0
    return sparse.coo_matrix((scores[result], (np.repeat(users, k)[result.ravel()], items[result])))


def write_scores(path: Path, scores: Any, row_ids: pa.Array, column_ids: pa.Array) -> None:
    scores = scores.tocoo()
    columns = {"id": row_ids.take(scores.row), "other_id": column_ids.take(scores.col), "score": scores.data}
    pq.write_table(pa.table(columns), path)


def main(library: str, job: str, events_path: str, directory: str) -> None:
    events = pq.read_table(events_path, columns=["user_id", "item_id"] + ["rating"] * (job == "rated-items"))
    users, items = (events[name].combine_chunks().dictionary_encode() for name in ["user_id", "item_id"])
    values = events["rating"].to_numpy() if job == "rated-items" else np.ones(len(events))
    likes = sparse.csr_matrix((values.astype(np.float32), (users.indices.to_numpy(), items.indices.to_numpy())))
    if job == "users":
        neighbors = find_neighbors(library, likes, 30, 0.1)
        write_scores(Path(directory, f"{library}_neighbors.parquet"), neighbors, users.dictionary, users.dictionary)
    else:
        neighbors = find_neighbors(library, likes.T.tocsr(), 100, 0.0)
        write_scores(Path(directory, f"{library}_neighbors.parquet"), neighbors, items.dictionary, items.dictionary)
        recommendations = compute_recommendations(library, likes, neighbors, 10)
        write_scores(
            Path(directory, f"{library}_recommendations.parquet"), recommendations, users.dictionary, items.dictionary
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
