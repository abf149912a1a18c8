"""Write the made-up shop in seeds/: 300 customers, each with a main hobby and a second one."""

import csv
import random
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path

SEED_DIRECTORY = Path(__file__).parent.parent / "seeds"
HOBBIES = {
    "camping": "Tent, Sleeping bag, Head torch, Camp stove, Trail map, Water filter, Rucksack, Hammock, Compass, Flask",
    "baking": "Loaf tin, Rolling pin, Bread flour, Piping bag, Cake stand, Whisk, Dough scraper, Oven gloves, Sieve",
    "cycling": "Helmet, Bike lights, Track pump, Inner tube, Chain oil, Pannier, Bike lock, Saddle, Mudguards, Bell",
    "gardening": "Trowel, Secateurs, Tomato seeds, Watering can, Compost, Seed trays, Hose reel, Kneeler, Twine",
    "painting": "Easel, Watercolours, Brush set, Sketchbook, Canvas, Palette knife, Charcoal, Gouache, Varnish",
    "coffee": "Burr grinder, Moka pot, Filter papers, Espresso beans, Milk jug, Tamper, Pour-over kettle, Scales",
    "music": "Guitar strings, Capo, Metronome, Tuner, Plectrums, Music stand, Songbook, Practice amp, Guitar strap",
    "running": "Running shoes, Sports socks, Foam roller, Energy gels, Rain jacket, Stopwatch, Race belt, Visor",
}


def write_seed(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (SEED_DIRECTORY / f"{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main() -> None:
    rng = random.Random(1)
    items_by_hobby = {
        hobby: {f"{hobby}-{number}": title for number, title in enumerate(titles.split(", "), 1)}
        for hobby, titles in HOBBIES.items()
    }
    events: list[tuple[str, str, int, datetime]] = []
    customers_by_hobby: dict[str, list[str]] = {hobby: [] for hobby in items_by_hobby}
    for customer in range(1, 301):
        main_hobby, second_hobby, other = rng.sample(list(items_by_hobby), 3)
        customers_by_hobby[main_hobby].append(f"customer-{customer:03}")
        for hobby, purchases, ratings in [(main_hobby, 7, [4, 5]), (second_hobby, 3, [3, 4, 5]), (other, 1, [1, 2, 3])]:
            items = list(items_by_hobby[hobby])
            for item in rng.choices(items, [1 / (index + 2) for index in range(len(items))], k=purchases):
                time = datetime(2026, 1, 1) + timedelta(minutes=rng.randrange(90 * 24 * 60))
                events.append((f"customer-{customer:03}", item, rng.choice(ratings), time))
    events.sort(key=lambda event: event[3])
    # A basket is what a customer buys in one calendar month.
    basket_events = [(*event, f"order-{event[0].removeprefix('customer-')}-{event[3]:%m}") for event in events]
    write_seed("demo_events", ["user_id", "item_id", "rating", "event_time", "basket_id"], basket_events)
    catalog = [
        (item, title, rng.random() > 0.05, hobby)
        for hobby, hobby_items in items_by_hobby.items()
        for item, title in hobby_items.items()
    ]
    write_seed("demo_items", ["item_id", "title", "available", "category"], catalog)
    friendships = {
        tuple(sorted(rng.sample(customers, 2)))
        for customers in customers_by_hobby.values()
        for _ in range(2 * len(customers))
    }
    write_seed("demo_friends", ["user_id", "friend_id"], sorted(friendships))


if __name__ == "__main__":
    main()
