"""On random small logs and settings, both engines on both targets equal the oracle."""

import random

import pytest
from harness import Project
from logs import BOTH_FILTERS, assert_equals_oracle, random_log

MEASURES = ["cosine", "loglikelihood", "tanimoto", "cityblock", "cooccurrence", "euclidean", "pearson"]


def check_random_case(project, seed):
    rng = random.Random(seed)
    rows = random_log(rng)
    measure, use_ratings = [(measure, ratings) for ratings in (True, False) for measure in MEASURES][seed]
    project.set_events(rows, repeats=rng.choice(["latest", "max"]), min_rating=rng.choice([None, 2.5, -1]))
    project.set(
        user_cf={
            "similarity": MEASURES[seed % 6],
            "neighbors": rng.choice([2, 5, 30]),
            "min_similarity": rng.choice([0, 0.1, 0.25]),
            "max_users_per_item": rng.choice([8, 50000]),
            "recommendations": rng.choice([3, 500]),
            "score": rng.choice(["max", "sum"]),
            "recent_items": rng.choice([3, 10000]),
            "consumed_items": rng.choice([4, 10000]),
        },
        item_cf={
            "similarity": measure,
            "use_ratings": use_ratings,
            "neighbors": rng.choice([4, 100]),
            "min_similarity": rng.choice([None, 0.05]),
            "min_items_per_user": rng.choice([1, 4]),
            "max_items_per_user": rng.choice([5, 1000]),
            "scored_items_per_user": rng.choice([None, 3]),
        },
    )
    assert_equals_oracle(project.run(*BOTH_FILTERS), rows, ["user_cf", "item_cf"])
    assert f"using the {project.engine} engine" in project.log


# Seeds 0 to 6 are each measure with ratings. Without them, item_cf counts as user_cf does under every seed.
SLOW_SEEDS = [pytest.param(seed, marks=pytest.mark.slow) for seed in [8, 12, 13]]


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.quick), *range(1, 8), *SLOW_SEEDS])
def test_duckdb(either_engine, seed):
    check_random_case(either_engine, seed)


@pytest.mark.spark
@pytest.mark.slow
@pytest.mark.parametrize("engine", ["udf", "sql"])
@pytest.mark.parametrize("seed", range(8))
def test_spark(tmp_path, engine, seed):
    project = Project(tmp_path, "spark", engine)
    # Blocks this small make the product span several tasks, whose results are merged.
    check_random_case(project.set(runtime={"spark_block_entries": 150 if seed == 1 else 10**7}), seed)
