import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from harness import Project, assert_same_rows
from logs import random_log
from oracle import Oracle, ranked

FRIENDS, CLUSTERS = ["--select", "+tag:friend_cf"], ["--select", "+tag:clusters"]


def friend_votes(oracle, links, mutual, length):
    trusts = defaultdict(dict)
    for user, friend, trust in links + [(friend, user, trust) for user, friend, trust in links if mutual]:
        if user != friend and trust > 0:
            trusts[user][friend] = max(trust, trusts[user].get(friend, 0))
    rows = []
    for user, friends in trusts.items():
        scores = Counter()
        for friend, trust in friends.items():
            scores.update({item: trust for item in oracle.liked.get(friend, ()) if oracle.may_recommend(user, item)})
        rows += [(user, item, rank, score) for rank, (item, score) in ranked(scores.items(), length)]
    return sorted(rows)


@pytest.mark.quick
def test_friends_vote_with_their_trust(either_engine):
    project, rng = either_engine, random.Random(3)
    rows = random_log(rng)
    links = [(f"u{rng.randrange(44)}", f"u{rng.randrange(44)}", rng.choice([0, 0.1, 0.2, 0.3, 1])) for _ in range(120)]
    links += [("newcomer", f"u{friend}", 1.0) for friend in range(5)]
    exclusions = [("u1", "0"), ("newcomer", "0"), ("newcomer", "1")]
    recipients = ["newcomer", *(f"u{user}" for user in range(5, 42))]
    mutual = project.engine == "sql"

    def links_input():
        return {"from": project.write("links", links, ["user_id", "friend_id", "w"]), "trust": "w", "mutual": mutual}

    project.set_events(rows).set(
        friends=links_input(),
        friend_cf={"recommendations": 4},
        exclusions=project.write("exclusions", exclusions, ["user_id", "item_id"]),
        recipients=project.write("recipients", [(user,) for user in recipients], ["user_id"]),
        forgotten_users=project.write("forgotten", [("nobody",)], ["user_id"]),
    )

    def run_and_check():
        project.run(*FRIENDS)
        oracle = Oracle(rows, project.settings, exclusions, recipients=recipients)
        assert_same_rows(project.read_table("friend_recommendations"), friend_votes(oracle, links, mutual, 4))

    run_and_check()
    assert ("newcomer",) in project.read_table("friend_recommendations", "user_id")

    project.set_events(rows := rows + random_log(rng, events=10, users=44))
    project.write("forgotten", [("newcomer",), ("u7",)], ["user_id"])
    rows = [row for row in rows if row[0] != "u7"]
    links = [link for link in links if not {"newcomer", "u7"} & set(link)]
    run_and_check()
    for table in project.list_tables():
        assert "newcomer" not in str(project.query(f"select * from {table}")), table


def test_unreadable_trust_is_refused(project):
    links = project.write_text("links.csv", "user_id,friend_id,trust\na,b,high\n")
    project.set_events([("a", "x"), ("b", "y")]).set(friends={"from": links, "trust": "trust"})
    assert "kindred_friends.trust" in project.run_expecting_failure(*FRIENDS)


def hobby_log():
    """Each user likes six of the twelve items of one hobby."""
    rng = random.Random(0)
    return [(f"{hobby}{n}", f"{hobby}-{i}") for hobby in "abc" for n in range(200) for i in rng.sample(range(12), 6)]


def embeddings(project):
    vectors = defaultdict(list)
    for item, _, value in project.read_table("item_embeddings"):
        vectors[item].append(value)
    return {item: np.array(vector) / np.linalg.norm(vector) for item, vector in vectors.items()}


def test_clusters_find_hobbies_and_training_continues(project):
    rows = hobby_log()
    project.set_events(rows).set(clusters={"clusters": 3, "dimensions": 8, "epochs": 30, "recommendations": 4})
    project.run(*CLUSTERS)
    clusters = dict(project.read_table("user_clusters"))
    assert len({(user[0], cluster) for user, cluster in clusters.items()}) == len(set(clusters.values())) == 3

    oracle, expected = Oracle(rows, {}), []
    for user in clusters:
        fans = Counter(item for other, item in rows if other[0] == user[0] and oracle.may_recommend(user, item))
        expected += [(user, item, rank, count / 200) for rank, (item, count) in ranked(fans.items(), 4)]
    assert_same_rows(project.read_table("cluster_recommendations"), sorted(expected))

    before = embeddings(project)
    project.set_events(rows + [(f"a{n}", "a-new") for n in range(40)]).run(*CLUSTERS)
    after = embeddings(project)
    assert max(before, key=lambda item: after[item] @ after["a-new"]).startswith("a-")
    # No changed user likes these, so they stay as the checkpoint had them.
    assert all(np.array_equal(before[item], after[item]) for item in before if item[0] != "a")


def test_clusters_do_not_depend_on_the_order_of_arrival(tmp_path):
    rows = random_log(random.Random(4))
    at_once, in_two_runs = (Project(tmp_path / name).set(clusters={"enabled": True}) for name in ["one", "two"])
    at_once.set_events(rows).run(*CLUSTERS)
    in_two_runs.set_events(rows[-10:]).run("--select", "+events").set_events(rows).run(*CLUSTERS)
    for dictionary in ["user_ids", "item_ids"]:
        query = f"from main_state.{dictionary} order by all"
        assert at_once.query(query) != in_two_runs.query(query)
    for name in ["item_embeddings", "user_clusters"]:
        assert at_once.read_table(name) == in_two_runs.read_table(name) != []


def test_clusters_say_that_they_need_the_udfs(project):
    project.set_events(hobby_log()).set(clusters={"enabled": True}, runtime={"engine": "sql"}).run(*CLUSTERS)
    assert "clusters need the Python UDFs" in project.log
    assert project.read_table("cluster_recommendations") == []
