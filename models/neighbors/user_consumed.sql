{{ enable_if(is_module_enabled('user_cf')) }}
{{ config(schema=none, tags='user_cf', meta={
    'key': 'user_key',
    'ids': {'user': 'user_ids'},
    'stale_keys': ['user_counts'],
    'filtered': ['history'],
    'sliced': ['history'], 'slice_key': 'user_key', 'slice_count': 'count_history_slices', 'sequential_slices': true,
}) }}

-- depends_on: {{ ref('kindred', 'user_counts') }}
with history as (
    select user_key, item_key, event_time from {{ ref('kindred', 'history') }}
),

items as (
    select
        item_key,
        item_id,
        replace(replace(item_id, '%', '%25'), ',', '%2C') as escaped_id
    from {{ ref('kindred', 'item_ids') }}
),

consumed as (
    select
        history.user_key,
        items.item_id,
        items.escaped_id,
        -coalesce({{ to_epoch_microseconds('history.event_time') }}, 0) as newest_first
    from history
    inner join items on history.item_key = items.item_key
)

select
    user_key,
    cast(count(*) as int) as item_count,
    {{ string_agg('escaped_id', ['newest_first', 'item_id'], get_config('user_cf').consumed_items) }} as consumed_items
from consumed
group by user_key
