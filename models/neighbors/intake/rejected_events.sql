{{ enable_if(is_input_configured('events')) }}
{{ config(schema=none, tags=['user_cf', 'item_cf'], meta={'previous_rows': 'stored_rows', 'keeps_history': true, 'compare': true}) }}

-- depends_on: {{ ref('kindred', 'event_batch_stats') }}
with input_events as (
    {{ select_input_events() }}
),

stored_rows as (
    select
        cast(null as string) as reason,
        cast(null as string) as user_id,
        cast(null as string) as item_id,
        cast(null as string) as event_time,
        cast(null as string) as rating,
        cast(null as string) as loaded_at,
        cast(null as bigint) as row_count
    where false
),

-- The input is scanned only if event_batch_stats has counted a rejected row.
batch_rows as (
    select
        reason,
        user_id,
        item_id,
        raw_event_time as event_time,
        raw_rating as rating,
        raw_loaded_at as loaded_at,
        count(*) as row_count
    from input_events
    where reason is not null and {{ get_table_properties('event_batch_stats').get('rejected_count') != 0 }}
    group by reason, user_id, item_id, raw_event_time, raw_rating, raw_loaded_at
),

all_rows as (
    select * from batch_rows
    union all
    select * from stored_rows
    where {{ get_event_batch().merges }} and not {{ is_forgotten('stored_rows.user_id') }}
)

-- A row that is read again is counted once.
select reason, user_id, item_id, event_time, rating, loaded_at, max(row_count) as row_count
from all_rows
group by reason, user_id, item_id, event_time, rating, loaded_at
