{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(tags='top_picks', meta={'fixed_join_order': true, 'ignore_changes': ['event_history', 'user_ids'], 'temp_tables': ['conversions']}) }}

-- What the ranker learns to predict: the items that a sample of returning users converted on after each training cutoff.
with conversions as (
    select distinct snapshot, user_key, item_key
    from {{ ref('kindred', 'int_snapshot_events') }}
    where snapshot > 0 and is_in_label_window and is_conversion
),

earlier_events as (
    select snapshot, user_key from {{ ref('kindred', 'int_snapshot_events') }} where snapshot > 0 and is_before_cutoff
),

returning_users as (
    select users.snapshot, users.user_key, row_number() over (partition by users.snapshot order by md5(user_ids.user_id)) as sample_rank
    from (select distinct snapshot, user_key from conversions) as users
    inner join {{ ref('kindred', 'user_ids') }} as user_ids on users.user_key = user_ids.user_key
    semi join earlier_events on users.snapshot = earlier_events.snapshot and users.user_key = earlier_events.user_key
)

select conversions.snapshot, conversions.user_key, conversions.item_key
from conversions
inner join returning_users on conversions.snapshot = returning_users.snapshot and conversions.user_key = returning_users.user_key
where returning_users.sample_rank <= 3000
