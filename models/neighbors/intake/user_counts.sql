{{ enable_if(is_input_configured('events')) }}
{{ config(meta={
    'key': 'user_key',
    'previous_rows': 'stored_counts',
    'changed_keys': {'changed_users': ['events']},
    'stale_keys': ['stale_users'],
    'filtered': ['history'],
}) }}

-- This table's changed keys are the users whose history changed, which is where every incremental run starts.
with stored_counts as (
    select cast(null as int) as user_key, cast(null as int) as seen_count where false
),

changed_users as (
    select user_key from {{ ref('kindred', 'events') }}
),

stale_users as (
    select user_key from changed_users where user_key > 0
    {%- if get_config('events') and get_config('events').history_days %}
    union all
    -- The window has moved past some of their interactions.
    select user_key
    from (select user_key, count(*) as seen_count from {{ ref('kindred', 'history') }} group by user_key) as counts
    full join stored_counts using (user_key)
    where coalesce(counts.seen_count, 0) != coalesce(stored_counts.seen_count, 0)
    {%- endif %}
),

history as (
    select user_key, is_liked from {{ ref('kindred', 'history') }}
)

select
    user_key,
    cast(count(*) as int) as seen_count,
    cast(count(case when is_liked then 1 end) as int) as liked_count
from history
group by user_key
