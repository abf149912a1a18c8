"""The item2vec kernel, on synthetic likes."""

import numpy as np
import pyarrow as pa
import pytest

from kindred_udfs import jobs

NO_CHECKPOINT = pa.schema({"item_key": "int32", "dimension": "int32", "value": "double", "context": "double"})


def generate_likes(user_count, group_count, group_size, likes_per_user):
    """Each user likes items of one group: those with the same `item_key // group_size`."""
    rng = np.random.default_rng(0)
    user_keys = np.arange(user_count).repeat(likes_per_user)
    members = rng.random((user_count, group_size)).argsort()[:, :likes_per_user].ravel()
    item_keys = user_keys % group_count * group_size + members
    return pa.table({"user_key": user_keys.astype(np.int32), "item_key": item_keys.astype(np.int32)})


def train(likes, checkpoint=None, threads=1, **options):
    items = likes.group_by("item_key").aggregate([([], "count_all")]).rename_columns({"count_all": "users"})
    tables = {"likes": likes, "items": items, "checkpoint": checkpoint or NO_CHECKPOINT.empty_table()}
    for role in ["user", "item"]:
        keys = likes[f"{role}_key"].unique()
        tables[f"{role}_ids"] = pa.table({"key": keys, "id": [f"{key:09}" for key in keys.to_pylist()]})
    options = {"dimensions": 8, "negatives": 5, "epochs": 8, "seed": 0} | options
    vectors = pa.Table.from_batches(jobs.run("item2vec", jobs.Job(options, tables, threads, print)))
    return vectors.sort_by([("item_key", "ascending"), ("dimension", "ascending")])


def get_matrix(vectors, column):
    return vectors[column].to_numpy().reshape(-1, 8)


def test_scores_converge_to_shifted_mutual_information():
    """The optimum of skip-gram with k negative samples is PMI - log k (Levy and Goldberg, 2014)."""
    vectors = train(generate_likes(20_000, 4, 200, 10), negatives=2)
    scores, groups = get_matrix(vectors, "value") @ get_matrix(vectors, "context").T, np.arange(800) // 200
    is_same_group = groups[:, None] == groups
    assert scores[is_same_group].mean() == pytest.approx(np.log(4 / 2), abs=0.03)
    assert scores[is_same_group].std() < 0.2
    assert scores[~is_same_group].max() < -3


def test_only_the_seed_changes_the_result():
    likes = generate_likes(60_000, 50, 40, 20)
    expected = train(likes, epochs=1)
    shuffled = likes.take(np.random.default_rng(0).permutation(len(likes)))
    assert train(shuffled, epochs=1, threads=3) == expected
    assert train(likes, epochs=1, seed=1) != expected


@pytest.mark.parametrize("dimension_count", [4, 8, 9])
def test_a_checkpoint_is_used_only_with_the_same_dimension_count(dimension_count):
    likes = generate_likes(100, 2, 10, 4)
    item_keys, dimensions = np.indices((30, dimension_count), np.int32).reshape(2, -1)
    values = np.full(len(item_keys), 0.25)
    checkpoint = pa.table([item_keys, dimensions + 1, values, values], NO_CHECKPOINT.names)
    assert (train(likes, checkpoint) == train(likes)) == (dimension_count != 8)


@pytest.mark.parametrize("negative_count", [1, 5, 100])
@pytest.mark.parametrize(
    "shape", [(1, 1, 1, 1), (3000, 1, 2, 2), (3000, 1, 12, 12), (3000, 3, 5, 3), (3, 1, 2000, 1900)]
)
def test_vectors_stay_bounded_on_degenerate_logs(shape, negative_count):
    assert np.abs(get_matrix(train(generate_likes(*shape), negatives=negative_count), "value")).max() < 50
