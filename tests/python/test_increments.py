"""Whatever happens between runs, a full run leaves every table equal to the oracle's."""

import random
from datetime import timedelta

import pytest
from harness import Project
from logs import BOTH_FILTERS, START, assert_equals_oracle, random_event, random_log

SHAPE = {"users": 120, "items": 40}
CAP = 30
PARTIAL_SELECTIONS = [
    "+interactions",
    "event_batch_stats",
    "+user_counts",
    "+neighbors.sql",
    "recommendations",
    "user_counts+",
]


class Shop:
    """An input that changes, and what the tables should hold after it has."""

    def __init__(self, project, rng, with_loaded_at):
        self.project, self.rng, self.with_loaded_at = project, rng, with_loaded_at
        self.clock, self.rows, self.forgotten = START, [], {"nobody"}
        self.exclusions, self.unavailable = {("u1", "3")}, set()
        self.add(random_log(rng, 600, **SHAPE))
        project.set(user_cf={"neighbors": 3, "max_users_per_item": CAP, "recommendations": 5, "recent_items": 5})
        project.set(item_cf={"neighbors": 5, "max_items_per_user": 6}, top_picks={"enabled": False})

    def add(self, rows):
        self.clock += timedelta(hours=self.rng.choice([0, 1, 5, 2000]))
        commit_delay = timedelta(hours=self.rng.choice([0, 0, 2]))
        self.rows += [(*row[:4], self.clock - commit_delay) if self.with_loaded_at else row for row in rows]

    def append(self):
        self.add([random_event(self.rng, users=130, items=45, days=34) for _ in range(self.rng.randint(1, 8))])

    def repeat(self):
        self.add(self.rng.sample(self.rows, 3))

    def correct_ratings(self):
        self.add(
            [(u, i, -rating, time + timedelta(days=1)) for u, i, rating, time, *_ in self.rng.sample(self.rows, 4)]
        )

    def delete(self):
        if self.with_loaded_at:
            self.forgotten.add(self.rng.choice(self.rows)[0])
        else:
            user, gone = self.rng.choice(self.rows)[0], self.rng.sample(self.rows, 3)
            self.rows = [row for row in self.rows if row[0] != user and row not in gone]

    def cross_the_cap(self):
        """One item goes over the cap if it is under, and under if it is over."""
        stars = [row for row in self.rows if row[1] == "star"]
        rating = -1.0 if stars and stars[-1][2] > 0 else 5.0
        time = START + timedelta(days=20, minutes=len(stars))
        self.add([(f"u{user}", "star", rating, time) for user in range(8 if stars else CAP + 4)])

    def refilter(self):
        self.exclusions ^= {self.rng.choice(self.project.read_table("recommendations"))[:2]}
        self.unavailable ^= {str(self.rng.randrange(20, 40))}

    def change_settings(self):
        self.project.set(
            events={"history_days": self.rng.choice([None, 25]), "min_rating": self.rng.choice([None, 2.5])},
            user_cf={"similarity": self.rng.choice(["tanimoto", "loglikelihood", "cooccurrence", "cityblock"])},
        )

    def nothing(self):
        pass

    def write_inputs(self):
        project = self.project
        stock = [(item, item not in self.unavailable) for item in [*map(str, range(45)), "star"]]
        project.set_events(self.rows).set(
            forgotten_users=project.write("forgotten", [(user,) for user in self.forgotten], ["user_id"]),
            exclusions=project.write("exclusions", list(self.exclusions), ["user_id", "item_id"]),
            items={"from": project.write("items", stock, ["item_id", "in_stock"]), "available": "in_stock"},
        )
        return project

    def run_and_check(self):
        self.write_inputs().run(*BOTH_FILTERS)
        rows = [row for row in self.rows if row[0] not in self.forgotten]
        filters = {"exclusions": self.exclusions, "unavailable": self.unavailable}
        assert_equals_oracle(self.project, rows, ["user_cf", "item_cf"], **filters)


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in [0, 2, *range(3, 12)])])
def test_any_sequence_of_changes(tmp_path, seed):
    rng = random.Random(seed)
    shop = Shop(Project(tmp_path, engine="sql" if seed % 3 == 2 else "udf"), rng, with_loaded_at=seed % 2)
    shop.run_and_check()
    steps = [shop.append, shop.correct_ratings, shop.delete] * 2 + [shop.cross_the_cap] * 3
    steps += [shop.repeat, shop.refilter, shop.change_settings, shop.nothing]
    for step in rng.sample(steps, len(steps)):
        step()
        if rng.random() < 0.25:
            succeeded = shop.write_inputs().invoke("run", "--select", rng.choice(PARTIAL_SELECTIONS))
            assert succeeded or "is outdated and not selected" in shop.project.log, shop.project.log
            shop.append()
        shop.run_and_check()
    assert shop.project.query("select sum(lists_refilled) from run_log")[0][0] > 0


# The kernel computes every list when all likes fit one block. With small blocks, the lists are repaired.
SPARK_STEPS = [(Shop.append, 10**7), (Shop.correct_ratings, 300), (Shop.delete, 300)]


@pytest.mark.spark
@pytest.mark.parametrize(
    ("engine", "with_loaded_at", "steps"),
    [
        ("udf", True, SPARK_STEPS[-1:]),
        pytest.param("udf", True, SPARK_STEPS, marks=pytest.mark.slow),
        pytest.param("sql", False, SPARK_STEPS, marks=pytest.mark.slow),
    ],
)
def test_increments_on_spark(tmp_path, engine, with_loaded_at, steps):
    shop = Shop(Project(tmp_path, "spark", engine), random.Random(1), with_loaded_at)
    shop.run_and_check()
    for step, block in steps:
        shop.project.set(runtime={"spark_block_entries": block})
        step(shop)
        shop.append()
        shop.run_and_check()
    assert shop.project.query("select sum(lists_refilled) from {schema}.run_log")[0][0] > 0
