"""top_picks as docs/top-picks.md defines it, by brute force, for logs of (user, item, rating, time, type)."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from hashlib import md5
from math import exp, log, log1p

import numpy as np


class PicksOracle:
    """For catalogs under 30 items, in which every allowed item is a candidate, and with no crawler."""

    def __init__(self, rows, settings, target_types):
        self.settings = settings
        self.cutoff = datetime.combine(max(row[3] for row in rows), datetime.min.time())
        self.type_names = [name for name, _ in Counter(row[4] for row in set(rows)).most_common()]
        self.target_types = target_types
        self.events = self.group_events(rows)
        self.settled_events = self.group_events([row for row in rows if row[3] <= self.cutoff])
        self.item_histories = defaultdict(list)
        for user_events in self.settled_events.values():
            for item, events in user_events.items():
                self.item_histories[item] += [events] * is_liked(events)

    def group_events(self, rows):
        """{user: {item: [(age in days, rating, type)]}}, latest first. An event keeps its highest rating."""
        distinct = {(user, item, time, name): rating for user, item, rating, time, name in sorted(rows)}
        grouped = defaultdict(lambda: defaultdict(list))
        for (user, item, time, name), rating in sorted(distinct.items(), key=lambda e: (e[0][2], e[1]), reverse=True):
            grouped[user][item].append((max((self.cutoff - time) / timedelta(days=1), 0), rating, name))
        return grouped

    def list_conversion_ages(self, events):
        return [age for age, rating, name in events if name in self.target_types and rating > 0]

    def compute_repeat_rate(self, histories):
        counts = [len(self.list_conversion_ages(events)) for events in histories]
        return log((sum(count > 1 for count in counts) + 1) / (sum(count > 0 for count in counts) + 5))

    def build_sql_graph(self):
        items = sorted(item for item, histories in self.item_histories.items() if histories)
        liked = np.array([[i in user and is_liked(user[i]) for i in items] for user in self.settled_events.values()])
        liked = liked[liked.any(axis=1)].astype(float)
        weights = np.floor(1024 / np.sqrt(np.sqrt(liked.sum(axis=1)))) / 1024
        counts, reach = liked.sum(axis=0), np.floor(1 / weights**2) @ liked
        scale = np.sqrt(np.outer(counts, counts))
        links = liked.T * weights**2 @ liked / scale
        corrected = links - 0.75 * np.outer(reach, reach) / reach.sum() / scale
        days = self.settings["popular_days"]
        recent = np.array([sum(events[0][0] <= days for events in self.item_histories[item]) for item in items])
        factors = np.sqrt(counts) * (recent + 15) / (counts * recent.sum() / counts.sum() + 15)
        graph = defaultdict(dict)
        for i, item in enumerate(items):
            neighbors = [j for j in np.argsort(-links[i].round(12), kind="stable") if j != i and links[i, j] > 0]
            for rank, j in enumerate(neighbors[: self.settings["neighbors"]], 1):
                graph[item][items[j]] = float(corrected[i, j] * factors[j] / (rank + 4) ** 0.25)
        return graph

    def compute_features(self, user, item, graph_share):
        histories, user_events = self.item_histories.get(item, []), self.events.get(user, {})
        last_conversions = [ages[0] for events in histories if (ages := self.list_conversion_ages(events))]
        f = {
            "graph_share": graph_share,
            "graph_score": log1p(20 * graph_share),
            "item_users": log1p(len(histories)),
            "item_users_7d": log1p(sum_decayed([events[0][0] for events in histories], 7)),
            "item_new_users_30d": log1p(sum_decayed([events[-1][0] for events in histories], 30)),
            "item_repeat_rate": self.compute_repeat_rate(histories),
            "user_items": log1p(len(user_events)),
            "user_activity": log1p(sum_decayed([e[0] for events in user_events.values() for e in events], 30)),
            "user_repeat_rate": self.compute_repeat_rate(user_events.values()),
        } | {f"item_converters_{days}d": log1p(sum_decayed(last_conversions, days)) for days in (7, 30, 120)}
        f["popularity_x_user_items"] = f["item_converters_30d"] * f["user_items"] / 4
        f["popularity_x_user_repeat_rate"] = f["item_converters_30d"] * f["user_repeat_rate"] / 4
        if item not in user_events or not is_liked(events := user_events[item]):
            return f

        conversions = self.list_conversion_ages(events)
        others = [age for age, _, name in events if name not in self.target_types]
        f |= {f"own_x_{name}": value for name, value in f.items()}
        f |= {"own": 1, "own_converted": bool(conversions), "own_events": log1p(len(events))}
        f |= {"own_days_since_last": log1p(events[0][0]), "own_days_since_first": log1p(events[-1][0])}
        f |= {f"own_conversions_{days}d": log1p(sum_decayed(conversions, days)) for days in (7, 120)}
        f |= {f"own_other_events_{days}d": log1p(sum_decayed(others, days)) for days in (2, 30)}
        for rank, name in enumerate(self.type_names, 1):
            f[f"own_type_{rank}_events"] = log1p(sum_decayed([e[0] for e in events if e[2] == name], 7))
        return f | {
            "own_events_x_popularity": f["own_events"] * f["item_converters_30d"] / 4,
            "own_events_x_user_activity": f["own_events"] * f["user_activity"] / 4,
            "own_events_x_user_repeat_rate": f["own_events"] * f["user_repeat_rate"] / 2,
            "own_other_events_x_popularity": f["own_other_events_30d"] * f["item_converters_30d"] / 2,
            "own_other_events_x_converted": f["own_other_events_2d"] * f["own_converted"],
        }

    def is_excluded(self, events):
        is_converted = any(name in self.target_types for *_, name in events)
        rules = {"seen": True, "liked": is_liked(events), "converted": is_converted, "none": False}
        return rules[self.settings["exclude"]]

    def rank_items(self, user, graph, weights, blocked_items):
        """The user's rows of top_picks, as (user, rank, item, score, method, because_of, is_repeat)."""
        own, terms = self.events.get(user, {}), defaultdict(dict)
        liked_items = sorted((item for item, events in own.items() if is_liked(events)), key=get_tie_order)
        allowed = set(self.item_histories).union(liked_items) - blocked_items
        allowed -= {item for item, events in own.items() if self.is_excluded(events)}
        for item in liked_items:
            strength = (sum_decayed([event[0] for event in own[item]], 90) + 0.2 * len(own[item])) ** 0.5
            for neighbor in allowed.intersection(graph[item]):
                terms[neighbor][item] = strength / len(self.item_histories[item]) ** 0.25 * graph[item][neighbor]
        totals = {item: total for item in terms if (total := sum(terms[item].values())) > 0}
        rows = []
        for item in allowed:
            features = self.compute_features(user, item, totals.get(item, 0) / max(totals.values(), default=1))
            score = exp(sum(weight * features.get(name, 0) for name, weight in weights.items()))
            method = "repeat" if item in own else "item_graph" if item in totals else "popularity"
            reason = max(terms[item], key=terms[item].get) if method == "item_graph" else None
            rows.append((item, score, method, reason, item in own))
        rows.sort(key=lambda row: (-round(log(row[1]), 9), row[0]))
        return [(user, rank, *row) for rank, row in enumerate(rows[: self.settings["recommendations"]], 1)]


def get_tie_order(item):
    return md5(item.encode()).hexdigest()[0], item


def is_liked(events):
    return events[0][1] > 0


def sum_decayed(ages, half_life_days):
    return sum(0.5 ** (age / half_life_days) for age in ages)
