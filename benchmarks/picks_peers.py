"""Twenty recommendations for every user, by a baseline, a TIFU-KNN or one of implicit's models.

python -m benchmarks.picks_peers MODEL EVENTS OUT.parquet [--repeats]
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from implicit import als, nearest_neighbours
from scipy import sparse

LIST_LENGTH = 20
POPULAR_DAYS = 30
USERS_PER_BATCH = 1000


class EventLog:
    def __init__(self, path: str) -> None:
        columns = {"user_id", "item_id", "event_time", "is_target"} & set(pq.read_schema(path).names)
        self.events = pq.read_table(path, columns=list(columns))
        self.users, self.items = (
            self.events[name].cast(pa.string()).combine_chunks().dictionary_encode() for name in ("user_id", "item_id")
        )

    def build_matrix(self, weights: Any = 1.0) -> sparse.csr_matrix:
        """The user-by-item sums of the events' `weights`."""
        values = np.broadcast_to(weights, len(self.events)).astype(np.float64)
        return sparse.csr_matrix((values, (self.users.indices.to_numpy(), self.items.indices.to_numpy())))

    def get_ages_in_days(self) -> Any:
        if "event_time" not in self.events.column_names:
            return np.zeros(len(self.events))
        times = self.events["event_time"].to_numpy()
        return (times.max() - times) / np.timedelta64(1, "D")

    def get_target_flags(self) -> Any:
        return self.events["is_target"].to_numpy() if "is_target" in self.events.column_names else True


def select_top_items(log: EventLog, score_users: Callable[[slice], Any], allows_repeats: bool) -> Any:
    """The best items by `score_users`, which returns dense scores. Recent popularity breaks ties."""
    seen, lists = log.build_matrix(), []
    popularity = log.build_matrix((log.get_ages_in_days() <= POPULAR_DAYS) & log.get_target_flags()).sign().sum(0).A
    for start in range(0, seen.shape[0], USERS_PER_BATCH):
        users = slice(start, start + USERS_PER_BATCH)
        scores = score_users(users) + np.repeat(1e-12 * popularity, seen[users].shape[0], axis=0)
        if not allows_repeats:
            scores[seen[users].nonzero()] = -np.inf
        best = np.argpartition(-scores, LIST_LENGTH, axis=1)[:, :LIST_LENGTH]
        lists.append(np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1), axis=1), 1))
    return np.vstack(lists)


def recommend_popular(log: EventLog, allows_repeats: bool) -> Any:
    return select_top_items(log, lambda users: 0, allows_repeats)


def recommend_frequent(log: EventLog, allows_repeats: bool) -> Any:
    counts = log.build_matrix()
    return select_top_items(log, lambda users: counts[users].toarray(), allows_repeats)


def recommend_tifu_knn(log: EventLog, allows_repeats: bool) -> Any:
    """TIFU-KNN (Hu et al., 2020) with 300 neighbors, 7 groups, decays of 0.9 and 0.7, and an alpha of 0.7.

    A basket is a user's events with one event_time.
    """
    users = log.users.indices.to_numpy()
    baskets, basket_of_event = np.unique(np.column_stack([users, log.get_ages_in_days()]), axis=0, return_inverse=True)
    recency = basket_of_event - np.searchsorted(baskets[:, 0], users)
    basket_counts = np.bincount(baskets[:, 0].astype(int))[users]
    group_counts = np.minimum(basket_counts, 7)
    weights = 0.9**recency * 0.7 ** (recency * group_counts // basket_counts) / basket_counts
    vectors = log.build_matrix(weights)
    squared_norms = vectors.multiply(vectors).sum(1).A.T

    def score_users(batch: slice) -> Any:
        distances = squared_norms - 2 * (vectors[batch] @ vectors.T).toarray()
        np.fill_diagonal(distances[:, batch], np.inf)
        nearest = np.argpartition(distances, 300, axis=1)[:, :300]
        layout = (np.full(nearest.size, 1 / 300), nearest.ravel(), np.arange(0, nearest.size + 1, 300))
        return (0.7 * vectors[batch] + 0.3 * sparse.csr_matrix(layout, distances.shape) @ vectors).toarray()

    return select_top_items(log, score_users, allows_repeats)


def recommend_with_implicit(create_model: Callable[[], Any], log: EventLog, allows_repeats: bool) -> Any:
    likes, model = log.build_matrix().sign(), create_model()
    model.fit(likes, show_progress=False)
    users = np.arange(likes.shape[0])
    return model.recommend(users, likes, N=LIST_LENGTH, filter_already_liked_items=not allows_repeats)[0]


MODELS: dict[str, Callable[[EventLog, bool], Any]] = {
    "popularity": recommend_popular,
    "user_frequency": recommend_frequent,
    "tifu_knn": recommend_tifu_knn,
    "als": partial(recommend_with_implicit, partial(als.AlternatingLeastSquares, factors=64, random_state=0)),
    "cosine": partial(recommend_with_implicit, nearest_neighbours.CosineRecommender),
    "tfidf": partial(recommend_with_implicit, nearest_neighbours.TFIDFRecommender),
    "bm25": partial(recommend_with_implicit, nearest_neighbours.BM25Recommender),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("events")
    parser.add_argument("output")
    parser.add_argument("--repeats", action="store_true", help="also recommend items that the user has seen")
    options = parser.parse_args()

    log = EventLog(options.events)
    top_items = MODELS[options.model](log, options.repeats)
    rows, positions = np.nonzero(top_items >= 0)
    user_ids, item_ids = log.users.dictionary.take(rows), log.items.dictionary.take(top_items[rows, positions])
    pq.write_table(pa.table({"user_id": user_ids, "item_id": item_ids, "rank": positions + 1}), options.output)


if __name__ == "__main__":
    main()
