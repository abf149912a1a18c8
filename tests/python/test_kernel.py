"""The kernel against dense NumPy, at sizes that span several tiles and use both the dense and the sparse scan."""

import json
import queue
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from oracle import count_similarity, ranked
from scipy import sparse

from kindred_udfs import jobs, progress
from kindred_udfs.duckdb_plugin import Plugin
from kindred_udfs.spark_transform import LINE_SCHEMA, unpack_lines
from kindred_udfs.top_k import signatures, symmetric, tiles
from kindred_udfs.top_k.similarity import Similarity
from kindred_udfs.top_k.sparse import sort_by_id

K = 7
MEASURES = ["cosine", "cooccurrence", "tanimoto", "cityblock", "loglikelihood", "euclidean"]


def generate_matrix(rng, rows, columns, mean_size, skew):
    sizes = np.ceil(rng.lognormal(np.log(mean_size), 1, rows)).astype(int)
    indices = (columns * rng.random(sizes.sum()) ** skew).astype(int)
    return (sparse.csr_array((np.ones(sizes.sum()), (np.repeat(np.arange(rows), sizes), indices))) > 0).astype(float)


def build_count_job(matrix, measure, query_keys):
    entries, sizes, keys = matrix.tocoo(), matrix.sum(axis=1), np.arange(matrix.shape[0], dtype=np.int32)
    tables = {
        "left": pa.table({"row_key": entries.row.astype(np.int32), "inner_key": entries.col.astype(np.int32)}),
        "rows": pa.table({"row_key": query_keys, "norm": sizes[query_keys], "threshold": np.zeros(len(query_keys))}),
        "candidates": pa.table({"candidate_key": keys, "candidate_id": keys.astype(str), "norm": sizes}),
    }
    return jobs.Job({"formula": measure, "k": K, "total": matrix.shape[1]}, tables, 2, lambda _: None)


def compute_lists(job):
    result = pa.Table.from_batches(jobs.run("top_k", job)).select(["row_key", "rank", "candidate_key", "score"])
    return sorted(zip(*result.to_pydict().values(), strict=True))


def compute_expected_lists(matrix, measure, query_keys):
    expected, sizes = [], matrix.sum(axis=1)
    for row in query_keys:
        shared = (matrix @ matrix[[row]].T).tocoo()
        scores = [
            (str(other), count_similarity(measure, int(c), int(sizes[row]), int(sizes[other]), matrix.shape[1]))
            for other, c in zip(shared.row, shared.data, strict=True)
            if other != row
        ]
        expected += [(row, rank, int(other)) for rank, (other, _) in ranked([s for s in scores if s[1] > 0], K)]
    return expected


def sample_keys(rng, matrix):
    extremes = np.argsort(matrix.sum(axis=1))[[0, -1]]
    return np.unique([*rng.choice(matrix.shape[0], 8), *extremes]).astype(np.int32)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(
    ("shape", "has_bitsets"),
    [((18_000, 900, 25, 3), True), ((70_000, 30_000, 4, 2), False), ((900, 90_000, 150, 1), False)],
)
def test_counts(measure, shape, has_bitsets):
    rng = np.random.default_rng(0)
    matrix = generate_matrix(rng, *shape)
    query_keys = sample_keys(rng, matrix)
    with ThreadPoolExecutor() as pool:
        product = Similarity(build_count_job(matrix, measure, query_keys), pool)
    assert any(len(tile.bitsets) for tile in product.tiles) == has_bitsets
    actual = compute_lists(build_count_job(matrix, measure, query_keys))
    assert [entry[:3] for entry in actual] == compute_expected_lists(matrix, measure, query_keys)


@pytest.mark.parametrize("measure", MEASURES)
def test_symmetric_scans_equal_scans_from_both_sides(measure, monkeypatch):
    rng = np.random.default_rng(0)
    matrix = generate_matrix(rng, 4000, 300, 12, 3)
    keys, results, tile_counts = np.arange(4000, dtype=np.int32), [], []
    for max_buffer_bytes in [0, 1_000_000, symmetric.MAX_BUFFER_BYTES]:
        monkeypatch.setattr(symmetric, "MAX_BUFFER_BYTES", max_buffer_bytes)
        with ThreadPoolExecutor() as pool:
            tile_counts.append(len(Similarity(build_count_job(matrix, measure, keys), pool).symmetric_tiles))
        results.append(compute_lists(build_count_job(matrix, measure, keys)))
    assert 0 == tile_counts[0] < tile_counts[1] < tile_counts[2]
    assert results[0] == results[1] == results[2]
    query_keys = sample_keys(rng, matrix).tolist()
    actual = [entry[:3] for entry in results[2] if entry[0] in query_keys]
    assert actual == compute_expected_lists(matrix, measure, query_keys)


@pytest.mark.parametrize("measure", MEASURES)
def test_skipping_postings_equals_counting_them(measure, monkeypatch):
    rng = np.random.default_rng(0)
    matrix = generate_matrix(rng, 30_000, 100_000, 4, 6)
    query_keys, results = np.arange(0, 30_000, 10, dtype=np.int32), []
    monkeypatch.setattr(tiles, "SPARSE_WIDTH", 4096)
    monkeypatch.setattr(tiles, "READ_COST", 10**9)
    for min_share, uses_signatures in [(1, False), (signatures.MIN_FREQUENT_SHARE, True)]:
        monkeypatch.setattr(signatures, "MIN_FREQUENT_SHARE", min_share)
        with ThreadPoolExecutor() as pool:
            product = Similarity(build_count_job(matrix, measure, query_keys), pool)
        assert {len(tile.signatures) > 0 for tile in product.tiles} == {uses_signatures}
        results.append(compute_lists(build_count_job(matrix, measure, query_keys)))
    assert results[0] == results[1]
    actual = [entry[:3] for entry in results[1] if entry[0] < 50]
    assert actual == compute_expected_lists(matrix, measure, query_keys[:5])


def test_identical_rows_list_the_first_ids():
    keys = np.arange(5000, dtype=np.int32)
    first_keys = sorted(keys.tolist(), key=str)[: K + 1]
    actual = compute_lists(build_count_job(sparse.csr_array(np.ones((len(keys), 2))), "cosine", keys))
    assert actual == [
        (row, rank, key, 1.0)
        for row in keys
        for rank, key in enumerate([key for key in first_keys if key != row][:K], 1)
    ]


@pytest.mark.parametrize("values", [[0.25, 0.5, 3], [-3, -1, -0.5, 0, 0.5], [2**-36, 2**-35], [2**-44]])
def test_sums_of_few_and_many_terms(values):
    rng = np.random.default_rng(0)
    weights, lists, excluded = (generate_matrix(rng, 300, 300, size, 2) for size in (2, 3, 20))
    term_counts = (weights @ lists).toarray() * (excluded.toarray() == 0)
    lists.data = rng.choice(values, lists.nnz).astype(float)

    def build_table(matrix, *names):
        entries = matrix.tocoo()
        return pa.table([entries.row.astype(np.int32), entries.col.astype(np.int32), entries.data][: len(names)], names)

    keys = np.arange(300, dtype=np.int32)
    tables = {
        "left": build_table(weights, "row_key", "inner_key", "weight"),
        "right": build_table(lists, "inner_key", "candidate_key", "weight"),
        "excluded": build_table(excluded, "row_key", "candidate_key"),
        "candidates": pa.table({"candidate_key": keys, "candidate_id": keys.astype(str)}),
    }
    scores, expected = np.floor(weights.toarray() @ lists.toarray() * 1e12 + 0.5) / 1e12, []
    for row in keys:
        order = sorted((-scores[row, key], str(key)) for key in np.flatnonzero(term_counts[row]))
        expected += [(row, rank, int(key), -score) for rank, (score, key) in enumerate(order[:K], 1)]
    assert compute_lists(jobs.Job({"formula": "sum", "k": K, "total": 0}, tables, 2, print)) == expected


@pytest.mark.parametrize("step", [1.0, 0.5, 0.1, 100.0], ids=["8 bits", "32 bits", "64 bits", "large"])
@pytest.mark.parametrize("shape", [(70_000, 30_000, 4, 2), (40_000, 300, 10, 3)])
def test_weights(shape, step):
    rng = np.random.default_rng(0)
    matrix = generate_matrix(rng, *shape)
    matrix.data = step * rng.choice([-3, -1, 1, 2, 5, 9], matrix.nnz)
    norms, keys = (matrix * matrix).sum(axis=1), np.arange(shape[0], dtype=np.int32)
    query_keys, entries = np.unique(rng.choice(keys, 20)), matrix.tocoo()
    left = {"row_key": entries.row.astype(np.int32), "inner_key": entries.col.astype(np.int32), "weight": entries.data}
    tables = {
        "left": pa.table(left),
        "rows": pa.table({"row_key": query_keys, "norm": norms[query_keys], "threshold": np.zeros(len(query_keys))}),
        "candidates": pa.table({"candidate_key": keys, "candidate_id": keys.astype(str), "norm": norms}),
    }
    job = jobs.Job({"formula": "cosine", "k": K, "total": 0}, tables, 2, print)
    actual = pa.Table.from_batches(jobs.run("top_k", job)).sort_by("rank").to_pylist()
    for row in query_keys:
        cosines = (matrix @ matrix[[row]].T).toarray()[:, 0] / np.sqrt(norms * norms[row])
        cosines[row] = 0
        expected = np.sort(cosines[cosines > 1e-9])[::-1][:K]
        listed = [entry for entry in actual if entry["row_key"] == row]
        assert [entry["score"] for entry in listed] == pytest.approx(expected, abs=1e-11)
        assert cosines[[entry["candidate_key"] for entry in listed]] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("measure", ["cosine", "euclidean"])
def test_symmetric_scans_of_weights_equal_the_product(measure):
    rng = np.random.default_rng(0)
    matrix = generate_matrix(rng, 3000, 100, 8, 2)
    matrix.data = rng.choice([-1.0, 0.5, 1, 2, 5], matrix.nnz)
    norms, keys, entries = (matrix * matrix).sum(axis=1), np.arange(3000, dtype=np.int32), matrix.tocoo()
    left = {"row_key": entries.row.astype(np.int32), "inner_key": entries.col.astype(np.int32), "weight": entries.data}
    tables = {
        "left": pa.table(left),
        "rows": pa.table({"row_key": keys, "norm": norms, "threshold": np.zeros(len(keys))}),
        "candidates": pa.table(
            {"candidate_key": keys, "candidate_id": np.char.zfill(keys.astype(str), 4), "norm": norms}
        ),
    }
    options = {"formula": measure, "k": K, "total": 0}
    with ThreadPoolExecutor() as pool:
        assert Similarity(jobs.Job(options, dict(tables), 2, lambda _: None), pool).symmetric_tiles

    dots, overlaps = (matrix @ matrix.T).toarray(), (abs(matrix) @ abs(matrix).T).toarray() > 0
    cosines, distances = dots / np.sqrt(np.outer(norms, norms)), np.sqrt(np.add.outer(norms, norms) - 2 * dots)
    scores = np.round(cosines if measure == "cosine" else 1 / (1 + distances), 12) * overlaps
    np.fill_diagonal(scores, 0)
    best_keys = np.argsort(-scores, axis=1, kind="stable")[:, :K]
    expected = [(row, rank, key) for row in keys for rank, key in enumerate(best_keys[row], 1) if scores[row, key] > 0]
    assert [entry[:3] for entry in compute_lists(jobs.Job(options, tables, 2, lambda _: None))] == expected


def test_a_kernel_result_cannot_be_read_twice():
    connection, plugin = duckdb.connect(), Plugin("kindred", {})
    plugin.configure_connection(connection)
    plugin.configure_cursor(connection)
    inputs = {
        "likes": "select 1 as user_key, 1 as item_key",
        "vectors": "select 1 as item_key, 1 as dimension, 1e0 as value",
        "user_ids": "select 1 as key, 'user' as id",
        "item_ids": "select 1 as key, 'item' as id",
    }
    options = {"clusters": 1, "seed": 0}
    request = {"kernel": "kmeans", "options": options, "inputs": inputs, "returns": [["user_key", "int32"]]}
    connection.execute("select kindred_udf(getvariable('kindred_connection'), ?)", [json.dumps(request)]).fetchall()
    assert connection.sql("from kindred_udf_result").fetchall() == [(1,)]
    with pytest.raises(duckdb.Error, match="only once"):
        connection.sql("from kindred_udf_result").fetchall()


def test_a_running_statement_logs_its_progress(monkeypatch):
    monkeypatch.setattr(progress, "LOG_INTERVAL_SECONDS", 0.01)
    cursor, messages = duckdb.connect().cursor(), queue.Queue()
    monitor = progress.ProgressMonitor(cursor, messages.put)
    with ThreadPoolExecutor() as pool:
        pool.submit(cursor.execute, "create table total as select sum(hash(range)) from range(10000000000000)")
        try:
            assert "the current statement is running" in messages.get(timeout=60)
            monitor.kernel_status = "the example kernel is running"
            assert any("example kernel" in messages.get(timeout=60) for _ in range(100))
        finally:
            cursor.interrupt()
    cursor.close()


@pytest.mark.slow
def test_candidate_ids_may_exceed_2_gb():
    # The chunks share one 100 MB buffer.
    ids = pa.chunked_array([pa.array(["b" * 50_000_000, "a" * 50_000_000])] * 22)
    keys = np.arange(len(ids), dtype=np.int32)
    expected = [*keys[1::2], *keys[::2]]
    candidates = pa.table({"candidate_key": keys, "candidate_id": ids})
    assert sort_by_id(candidates)["candidate_key"].to_pylist() == expected

    lines = pa.table({"key": keys, "text": ids, "numbers": ["1"] * len(ids)})
    lines = lines.cast(pa.schema(LINE_SCHEMA.field(name) for name in lines.column_names))
    candidates = unpack_lines(lines, [("candidate_key", "int32"), ("candidate_id", "string"), ("norm", "float64")])
    assert sort_by_id(candidates)["candidate_key"].to_pylist() == expected
