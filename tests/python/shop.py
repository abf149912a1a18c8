"""A made-up shop with every input, for tests that run all modules and compare whole deployments."""

import random

from harness import assert_same_rows
from logs import random_log

# Learned vectors differ with the order of rows and threads, and so does whatever is built on them.
NOT_REPEATABLE = {"item_embeddings", "user_clusters", "cluster_recommendations", "recommender_metrics", "run_log"}
NOT_REPEATABLE |= {"evaluation_results", "table_status"}
WORDS = {"fruit": ["apple", "pear", "plum", "ripe", "red"], "tools": ["saw", "nail", "drill", "sharp", "red"]}


def shop_events(seed=0, events=300):
    return random_log(random.Random(seed), events)


def set_other_inputs(project):
    """Every input but the events, and every module on."""
    rng = random.Random(1)
    items = [(str(item), f"Item {item}", item != 4) for item in range(25)]
    friends = [(f"u{rng.randrange(40)}", f"u{rng.randrange(40)}") for _ in range(80)]
    documents = [
        (str(number), " ".join(rng.choices(WORDS[label], k=6)), label, "test" if number % 5 == 0 else "train")
        for number, label in enumerate(list(WORDS) * 15)
    ]
    return project.set(
        items={
            "from": project.write("items", items, ["item_id", "title", "available"]),
            "title": "title",
            "available": "available",
        },
        friends=project.write("friends", friends, ["user_id", "friend_id"]),
        documents={
            "from": project.write("documents", documents, ["doc_id", "text", "label", "split"]),
            "label": "label",
            "split": "split",
        },
        exclusions=project.write("exclusions", [("u1", "2"), ("u2", "0")], ["user_id", "item_id"]),
        forgotten_users=project.write("forgotten", [("u3",)], ["user_id"]),
        user_cf={"neighbors": 4, "recommendations": 5},
        clusters={"enabled": True},
        evaluation={"holdout_share": 0.2},
    )


def output_names(project):
    """The outputs of a project on DuckDB."""
    return sorted(name.removeprefix("main.") for name in project.list_tables() if name.startswith("main."))


def assert_same_outputs(project, reference, prefix=""):
    """`reference` is on DuckDB. Tables that cannot repeat exactly must at least be filled."""
    names = output_names(reference)
    assert {"neighbors", "recommendations", "item_neighbors"} <= set(names)
    for name in names:
        rows = project.read_table(prefix + name)
        if name in NOT_REPEATABLE:
            assert rows, name
        else:
            assert_same_rows(rows, reference.read_table(name))
