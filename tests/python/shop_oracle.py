"""The tables of docs/shop.md, by brute force over sets and dictionaries."""

import math
import re
from collections import Counter, defaultdict, namedtuple
from datetime import datetime, time, timedelta
from itertools import permutations

Event = namedtuple("Event", "user_id item_id event_time basket_id event_type")
Item = namedtuple("Item", "item_id title description category available boost")
DAY = timedelta(days=1)


def group_by(rows, get_key):
    groups = defaultdict(list)
    for row in rows:
        groups[get_key(row)].append(row)
    return groups


class ShopOracle:
    """`items` lists every item. Only an event of type `buy` is a target."""

    def __init__(self, events, items, exclusions, recipients, k, cap):
        self.events, self.items = set(events), {item.item_id: item for item in items}
        self.exclusions, self.recipients, self.k, self.cap = set(exclusions), set(recipients), k, cap
        self.user_events = [event for event in self.events if event.user_id]
        self.purchases = [event for event in self.events if event.event_type == "buy"]
        self.users_by_item = {item: {e.user_id for e in self.user_events if e.item_id == item} for item in self.items}

    def rank_items(self, candidates, is_capped=True):
        """From {item: (score, tiebreak, details)}, rows of (item, title, rank, score, *details)."""
        scores = {item: round(values[0] * self.items[item].boost, 12) for item, values in candidates.items()}
        rows, category_counts = [], Counter()
        for item_id in sorted(candidates, key=lambda item: (-scores[item], candidates[item][1], item)):
            item = self.items[item_id]
            is_full = is_capped and item.category and category_counts[item.category] == self.cap
            if item.available and not is_full and len(rows) < self.k:
                category_counts[item.category] += 1
                rows.append((item_id, item.title, len(rows) + 1, scores[item_id], *candidates[item_id][2]))
        return rows

    def compute_text_vectors(self):
        counts = {}
        for item in self.items.values():
            counts[item.item_id] = Counter(re.findall(r"\w+", f"{item.title} {item.title} {item.description}".lower()))
            if item.category:
                counts[item.item_id][("category", item.category)] = 2
        item_counts = Counter(term for terms in counts.values() for term in terms)
        vectors = {}
        for item, terms in counts.items():
            weights = {t: (1 + math.log(n)) * math.log(1 + len(counts) / item_counts[t]) for t, n in terms.items()}
            vectors[item] = {term: weight / math.hypot(*weights.values()) for term, weight in weights.items()}
        return vectors

    def compute_similar_items(self):
        vectors, rows = self.compute_text_vectors(), []
        for item, users in self.users_by_item.items():
            behavior, content = {}, {}
            for other, other_users in self.users_by_item.items():
                shared, other_count = len(users & other_users), len(other_users)
                if other != item and shared**2 * 21 > other_count + 20:
                    behavior[other] = (
                        shared / math.sqrt((len(users) + 20) * (other_count + 20)),
                        0,
                        ("behavior", shared),
                    )
                elif other != item:
                    cosine = sum(weight * vectors[other].get(term, 0) for term, weight in vectors[item].items())
                    score = cosine / math.sqrt((len(users) + 20) * 21)
                    content[other] = (score, 0 if cosine else -other_count, ("content", shared))
            ranked = self.rank_items(behavior)
            rows += [(item, *row) for row in (ranked if len(ranked) == self.k else self.rank_items(behavior | content))]
        return rows

    def compute_bought_together(self, max_size=500):
        groups = group_by([e for e in self.purchases if e.basket_id], lambda e: (e.user_id, e.basket_id)).values()
        baskets = [({e.item_id for e in lines}, max(e.event_time for e in lines)) for lines in groups]
        baskets = [basket for basket in baskets if len(basket[0]) <= max_size]
        end_time = max(basket_time for _, basket_time in baskets)
        counts, long_counts, short_counts, pair_counts, pair_weights = (Counter() for _ in range(5))
        for items, basket_time in baskets:
            age = (end_time - basket_time) / DAY
            counts.update(items)
            long_counts.update(dict.fromkeys(items, 0.5 ** (age / 120)))
            short_counts.update(dict.fromkeys(items, 0.5 ** (age / 7)))
            pair_counts.update(permutations(items, 2))
            pair_weights.update(dict.fromkeys(permutations(items, 2), 0.5 ** (age / 120) / len(items) ** 0.75))
        share, candidates = short_counts.total() / long_counts.total(), defaultdict(dict)
        for (item, other), count in pair_counts.items():
            momentum = ((short_counts[other] + 3 * share) / (long_counts[other] + 3)) ** 0.25
            details = (count, count / counts[item], count * len(baskets) / counts[item] / counts[other])
            candidates[item][other] = (pair_weights[item, other] * momentum, 0, details)
        return [(item, *row) for item in candidates for row in self.rank_items(candidates[item])]

    def compute_buy_again(self):
        midnight = datetime.combine(max(event.event_time for event in self.user_events), time())
        purchases = [event for event in self.purchases if event.user_id]
        weights, intervals, rows = {}, {}, []
        for item in self.items:
            earlier = [e for e in purchases if e.item_id == item and e.event_time <= midnight]
            buyers = [{e.event_time.date() for e in own} for own in group_by(earlier, lambda e: e.user_id).values()]
            repeats = sum(len(dates) - 1 for dates in buyers)
            recent = 1 + sum(0.5 ** ((midnight.date() - max(dates)).days / 14) for dates in buyers)
            rate = (repeats + 1) / (repeats + len(buyers) + 10)
            weights[item] = rate**0.25 * recent**0.15 * (recent / (len(buyers) + 10)) ** 0.25
            intervals[item] = sum((max(dates) - min(dates)).days for dates in buyers) / repeats if repeats else None
        for user, own in group_by(purchases, lambda event: event.user_id).items():
            last_date, candidates = max(event.event_time for event in own).date(), {}
            for item, events in group_by(own, lambda event: event.item_id).items():
                dates, last_time = {e.event_time.date() for e in events}, max(e.event_time for e in events)
                interval = (max(dates) - min(dates)).days / (len(dates) - 1) if len(dates) > 1 else intervals[item]
                next_time = interval and last_time + timedelta(seconds=math.floor(interval * 86400 + 0.5))
                score = weights[item] * sum(0.5 ** ((last_date - date).days / 240) for date in dates)
                if user in self.recipients and (user, item) not in self.exclusions:
                    candidates[item] = (score, 0, (len(events), last_time, next_time))
            rows += [(user, *row) for row in self.rank_items(candidates)]
        return rows

    def compute_trending_items(self):
        times, period = [event.event_time for event in self.events], 7 * DAY
        end_time = max(times)
        period_count, candidates = min(max((end_time - min(times)) / period - 1, 0.1), 4), {}
        for item, events in group_by(self.purchases, lambda event: event.item_id).items():
            buyers = {((end_time - e.event_time) // period, e.user_id or ("guest", e.basket_id)) for e in events}
            recent = sum(index == 0 for index, _ in buyers)
            expected = sum(1 <= index <= 4 for index, _ in buyers) / period_count
            if recent >= max(5, expected + 2 * math.sqrt(expected + 1)):
                candidates[item] = ((recent + 5) / (expected + 5), 0, (recent, expected))
        rows = [(None, *row) for row in self.rank_items(candidates)]
        for category, items in group_by(candidates, lambda item: self.items[item].category).items():
            ranked = self.rank_items({item: candidates[item] for item in items}, is_capped=False)
            rows += [(category, *row) for row in ranked if category]
        return rows

    def compute_item_audiences(self, named_items):
        end_time, rows = max(event.event_time for event in self.user_events), []
        lists = group_by(self.compute_similar_items(), lambda row: row[0])
        for item in {item for item in named_items if item in self.items and self.items[item].available}:
            total = sum(row[4] for row in lists[item])
            weights = {item: 1} | {row[1]: row[4] / total for row in lists[item] if row[4]}
            scores = Counter()
            for user, source, event_time, *_ in self.user_events:
                if source in weights and user in self.recipients and (user, item) not in self.exclusions:
                    scores[user] += weights[source] * 0.5 ** ((end_time - event_time) / DAY / 120)
            users = sorted(scores, key=lambda user: (-round(scores[user], 10), user))[: self.k]
            rows += [(item, user, rank, scores[user]) for rank, user in enumerate(users, 1)]
        return rows
