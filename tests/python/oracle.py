"""The rules in docs/, by brute force in plain Python. It shares no code with the models or the kernels."""

import hashlib
import math
from collections import defaultdict
from datetime import datetime, timedelta

LONG_AGO = datetime(1, 1, 1)


def draw(user, item):
    return hashlib.md5(f"{item}:{user}".encode()).hexdigest()


def ranked(entries, k):
    """The first k of (id, values to rank by...), each with its rank. Values equal to 12 decimals tie."""
    ordered = sorted(entries, key=lambda entry: ([-round(value, 12) for value in entry[1:]], entry[0].encode()))
    return enumerate(ordered[:k], 1)


def count_similarity(measure, c, a, b, total):
    if measure == "loglikelihood":
        if c * total == a * b:
            return 0
        cells = [(c, a, b), (a - c, a, total - b), (b - c, total - a, b), (total - a - b + c, total - a, total - b)]
        g = 2 * math.fsum(k * math.log(k * total / (r * s)) for k, r, s in cells if k > 0 and r * s > 0)
        return round(1 - 1 / (1 + max(g, 0)), 12)
    return {
        "cosine": math.sqrt(c * c / (a * b)),
        "cooccurrence": c,
        "tanimoto": c / (a + b - c),
        "cityblock": 1 / (1 + a + b - 2 * c),
        "euclidean": 1 / (1 + math.sqrt(a + b - 2 * c)),
        "pearson": 0,
    }[measure]


class Oracle:
    """`rows` are (user, item[, rating[, time[, loaded_at]]]); `settings` are a Project's."""

    def __init__(self, rows, settings, exclusions=(), unavailable=(), recipients=None):
        self.settings, self.exclusions = settings, set(exclusions)
        self.unavailable, self.recipients = set(unavailable), recipients
        events = settings.get("events", {})
        repeats = defaultdict(list)
        for row in rows:
            user, item, rating, time, loaded = (*row, *(1, LONG_AGO, 0)[len(row) - 2 :])
            repeats[user, item].append((time, loaded, rating))
        start = LONG_AGO
        if events.get("history_days"):
            start = max(row[3] for row in rows) - timedelta(days=events["history_days"])
        self.seen, self.liked = defaultdict(dict), defaultdict(dict)
        for (user, item), versions in repeats.items():
            time, _, rating = max(versions)
            if events.get("repeats") == "max":
                rating = max(version[2] for version in versions)
            if time >= start:
                self.seen[user][item] = time
                if rating > 0 if events.get("min_rating") is None else rating >= events["min_rating"]:
                    self.liked[user][item] = rating
        self.liked = dict(self.liked)

    def newest(self, user, items):
        return sorted(sorted(items, key=str.encode), key=self.seen[user].get, reverse=True)

    def may_recommend(self, user, item):
        return (
            item not in self.seen[user]
            and (user, item) not in self.exclusions
            and item not in self.unavailable
            and (self.recipients is None or user in self.recipients)
        )

    def neighbors(self):
        cf = self.settings.get("user_cf", {})
        audience = defaultdict(list)
        for user, items in self.liked.items():
            for item in items:
                audience[item].append(user)
        counted = defaultdict(set)
        for item, users in audience.items():
            for user in sorted(users, key=lambda user: draw(user, item))[: cf.get("max_users_per_item", 50000)]:
                counted[user].add(item)
        rows = []
        for user, mine in counted.items():
            counts = {
                other: (shared, len(self.liked[user]), len(self.liked[other]))
                for other, theirs in counted.items()
                if other != user and (shared := len(mine & theirs))
            }
            measure = cf.get("similarity", "cosine")
            scores = [(other, count_similarity(measure, *cnt, len(audience))) for other, cnt in counts.items()]
            close = [entry for entry in scores if entry[1] > cf.get("min_similarity", 0.1)]
            best = ranked(close, cf.get("neighbors", 30))
            rows += [(user, other, rank, score, *counts[other]) for rank, (other, score) in best]
        return sorted(rows)

    def recommendations(self, neighbors):
        cf = self.settings.get("user_cf", {})
        recent = {user: self.newest(user, items)[: cf.get("recent_items", 10000)] for user, items in self.liked.items()}
        votes = defaultdict(lambda: defaultdict(list))
        for user, neighbor, _, similarity, *_ in neighbors:
            for item in recent[neighbor]:
                if self.may_recommend(user, item):
                    votes[user][item].append(similarity)
        score = math.fsum if cf.get("score") == "sum" else max
        rows = []
        for user, items in votes.items():
            scored = [(item, score(values), math.fsum(values)) for item, values in items.items()]
            rows += [
                (user, item, rank, *rest) for rank, (item, *rest) in ranked(scored, cf.get("recommendations", 500))
            ]
        return sorted(rows)

    def user_consumed(self):
        most = self.settings.get("user_cf", {}).get("consumed_items", 10000)
        escapes = str.maketrans({"%": "%25", ",": "%2C"})
        return sorted(
            (user, len(items), ",".join(item.translate(escapes) for item in self.newest(user, items)[:most]))
            for user, items in self.seen.items()
            if items
        )

    def user_cf(self):
        neighbors = self.neighbors()
        return {
            "neighbors": neighbors,
            "recommendations": self.recommendations(neighbors),
            "user_consumed": self.user_consumed(),
        }

    def item_cf_users(self):
        least = self.settings.get("item_cf", {}).get("min_items_per_user", 1)
        return {user: items for user, items in self.liked.items() if len(items) >= least}

    def item_neighbors(self, only=None):
        cf, users = self.settings.get("item_cf", {}), self.item_cf_users()
        measure = cf.get("similarity", "cosine")
        vectors = defaultdict(dict)
        for user, items in users.items():
            for item in sorted(items, key=lambda item: draw(user, item))[: cf.get("max_items_per_user", 1000)]:
                vectors[item][user] = items[item]
        weighted = cf.get("use_ratings") and measure in ("cosine", "pearson", "euclidean")
        if weighted and measure == "pearson":
            means = {item: math.fsum(x.values()) / len(x) for item, x in vectors.items() if len(set(x.values())) > 1}
            vectors = {item: {user: r - mean for user, r in vectors[item].items()} for item, mean in means.items()}
        lengths = {item: math.hypot(*x.values()) for item, x in vectors.items()}

        def similarity(item, other):
            x, y = vectors[item], vectors[other]
            if not weighted:
                return count_similarity(measure, len(x.keys() & y.keys()), len(x), len(y), len(users))
            if measure == "euclidean":
                return 1 / (1 + math.hypot(*(x.get(user, 0) - y.get(user, 0) for user in x.keys() | y.keys())))
            dot = math.fsum(x[user] * y[user] for user in x.keys() & y.keys())
            return round(dot / (lengths[item] * lengths[other]), 12) if dot else 0

        rows = []
        for item in vectors.keys() & (only or vectors):
            met = [other for other, y in vectors.items() if other != item and not y.keys().isdisjoint(vectors[item])]
            scores = [(other, similarity(item, other)) for other in met]
            close = [entry for entry in scores if entry[1] > 0 and entry[1] >= (cf.get("min_similarity") or 0)]
            rows += [(item, other, rank, score) for rank, (other, score) in ranked(close, cf.get("neighbors", 100))]
        return sorted(rows)

    def item_based_recommendations(self, item_neighbors):
        cf = self.settings.get("item_cf", {})
        lists = defaultdict(list)
        for item, other, _, similarity in item_neighbors:
            lists[item].append((other, similarity))
        rows = []
        for user, ratings in self.item_cf_users().items():
            lowest = sorted(ratings.values(), reverse=True)[: cf.get("scored_items_per_user")][-1]
            terms = defaultdict(list)
            for item, rating in ratings.items():
                for other, similarity in lists[item]:
                    if rating >= lowest and self.may_recommend(user, other):
                        terms[other].append((similarity, rating))
            scored = []
            for item, pairs in terms.items():
                total = math.fsum(similarity for similarity, _ in pairs)
                if not cf.get("use_ratings"):
                    scored.append((item, total))
                elif len(pairs) > 1:
                    scored.append((item, math.fsum(similarity * rating for similarity, rating in pairs) / total, total))
            rows += [(user, best[0], rank, best[1]) for rank, best in ranked(scored, cf.get("recommendations", 10))]
        return sorted(rows)

    def item_cf(self):
        neighbors = self.item_neighbors()
        return {"item_neighbors": neighbors, "item_based_recommendations": self.item_based_recommendations(neighbors)}
