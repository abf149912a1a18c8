{%- set buy_again = get_config('buy_again') %}
{{ enable_if(is_module_enabled('buy_again')) }}
{{ config(schema=none, tags='buy_again', meta={
    'fixed_join_order': true,
    'key': 'user_key',
    'ids': {'user': 'user_ids', 'item': 'item_ids'},
    'changed_keys': {'changed_users': ['user_counts', 'exclusions', 'recipients'], 'changed_items': ['item_repeat_rates', 'catalog']},
    'stale_keys': ['stale_users'],
    'rebuild_above': {'share': 0.5, 'of': 'user_counts'},
    'filtered': ['purchases', 'excluded_pairs'],
}) }}

with changed_users as (
    select user_key from {{ ref('kindred', 'user_counts') }}
),

changed_items as (
    select item_key from {{ ref('kindred', 'item_ids') }}
),

stale_users as (  -- noqa: ST03
    select user_key from changed_users
    union all
    select user_key from {{ ref('kindred', 'history') }}
    where item_key in (select changed_items.item_key from changed_items)
    {%- if (get_config('events') or {}).get('history_days') %}
    union all
    -- The window may have moved past an earlier purchase of an item that they still have.
    select user_key from {{ ref('kindred', 'user_counts') }}
    {%- endif %}
),

purchases as (
    select user_key, item_key, event_time, floor({{ to_epoch_days('event_time') }}) as epoch_day
    from {{ ref('kindred', 'event_history') }}
    where user_key > 0 and is_liked and is_target and {{ is_recipient('user_key') }}
),

excluded_pairs as (
    select user_key, item_key from {{ ref('kindred', 'history') }} where not is_liked
    {%- if is_input_configured('exclusions') %}
    union all
    select user_key, item_key from {{ ref('kindred', 'exclusions') }}
    {%- endif %}
),

-- Several events on one day are one purchase. Age is measured from the user's latest purchase, so it changes only with their events.
purchase_days as (
    select user_key, item_key, epoch_day, count(*) as event_count, max(event_time) as event_time
    from purchases
    group by user_key, item_key, epoch_day
),

latest_days as (
    select user_key, max(epoch_day) as epoch_day from purchases group by user_key
),

pairs as (
    select
        purchase_days.user_key,
        purchase_days.item_key,
        {{ exact_sum(get_recency_weight('latest_days.epoch_day - purchase_days.epoch_day', 240)) }} as decayed_count,
        cast(sum(purchase_days.event_count) as int) as event_count,
        max(purchase_days.event_time) as last_event_time,
        cast(max(purchase_days.epoch_day) - min(purchase_days.epoch_day) as double) / nullif(count(*) - 1, 0) as mean_interval
    from purchase_days
    inner join latest_days on purchase_days.user_key = latest_days.user_key
    group by purchase_days.user_key, purchase_days.item_key
),

-- The product of three smoothed terms: how often the item is bought again, its recent buyers, and their share of all its buyers.
item_weights as (
    select
        items.item_key,
        rates.mean_interval,
        power((coalesce(rates.repeat_count, 0) + 1e0) / (coalesce(rates.repeat_count + rates.buyer_count, 0) + 10), 25e-2)
        * power(coalesce(rates.recent_buyer_count, 0) + 1, 15e-2)
        * power((coalesce(rates.recent_buyer_count, 0) + 1) / (coalesce(rates.buyer_count, 0) + 10), 25e-2) as weight
    from {{ ref('kindred', 'item_ids') }} as items
    left join {{ ref('kindred', 'item_repeat_rates') }} as rates on items.item_key = rates.item_key
),

candidates as (
    select
        pairs.user_key,
        pairs.item_key,
        pairs.decayed_count * item_weights.weight as base_score,
        pairs.event_count,
        pairs.last_event_time,
        {{ add_days('pairs.last_event_time', 'coalesce(pairs.mean_interval, item_weights.mean_interval)') }} as expected_next_time
    from pairs
    inner join item_weights on pairs.item_key = item_weights.item_key
    anti join excluded_pairs on pairs.user_key = excluded_pairs.user_key and pairs.item_key = excluded_pairs.item_key
),

lists as (
    {{ select_ranked_items('candidates', 'user_key', ref('kindred', 'int_item_rules'), buy_again.recommendations, buy_again.max_per_category) }}
)

select user_key, item_key, title, rank, score, event_count, last_event_time, expected_next_time
from lists
