"""Synthetic event logs for timing. They say nothing about the quality of recommendations.

python -m benchmarks.synthetic movies|shop USERS OUT.parquet [SEED]
"""

import sys

import duckdb
import numpy as np
import pyarrow as pa

# items per user; samples per user as a minimum + lognormal(mu, sigma); popularity as (rank + offset)^-power;
# and the share of samples that stay within the user's group, one of 64.
SHAPES = {
    "movies": (0.195, 20, 4.25, 1.35, 330, 1.95, 0.3),
    "shop": (0.25, 1, 1.7, 1.2, 20, 0.9, 0.7),
}


def write_log(shape: str, users: int, path: str, seed: int) -> None:
    items_per_user, min_draws, mu, sigma, offset, power, in_group_share = SHAPES[shape]
    rng = np.random.default_rng(seed)
    items = max(2048, int(users * items_per_user) // 64 * 64)
    sample_counts = (min_draws + rng.lognormal(mu, sigma, users)).clip(max=items // 2).astype(int)
    weights = np.arange(offset, offset + items) ** -power
    sampled_items = rng.choice(items, sample_counts.sum(), p=weights / weights.sum())
    samples = pa.table(
        {
            "user_id": np.arange(users).repeat(sample_counts),
            "sampled_item": sampled_items,
            "is_in_group": rng.random(len(sampled_items)) < in_group_share,
        }
    )
    with duckdb.connect() as connection:
        connection.register("samples", samples)
        connection.execute(f"""
            copy (
                with pairs as (
                    select distinct
                        user_id, if(is_in_group, sampled_item // 64 * 64 + user_id % 64, sampled_item) as item_id
                    from samples
                ),
                sessions as (
                    select *, hash(item_id, {seed}) % greatest(count(*) over (partition by user_id) // 6, 1) as session
                    from pairs
                )
                select
                    user_id,
                    item_id,
                    (1 + hash(user_id, item_id, {seed}) % 5)::double as rating,
                    timestamp '2026-01-01'
                        + to_seconds(hash(user_id, session, {seed}) % (90 * 86400) + hash(item_id) % 900) as event_time
                from sessions
                order by event_time
            ) to '{path}'
        """)


if __name__ == "__main__":
    write_log(sys.argv[1], int(sys.argv[2]), sys.argv[3], int(sys.argv[4]) if sys.argv[4:] else 0)
