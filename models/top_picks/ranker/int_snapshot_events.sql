{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(materialized='ephemeral', meta={
    'filtered': ['events'],
    'sliced': ['events'],
    'slice_key': '(user_key // 1024)',
    'slice_count': 'count_user_slices',
}) }}

-- All events of each snapshot's users, with their age at its cutoff. An event after the cutoff has an age of 0.
with events as (
    select *, {{ get_event_microseconds('event_time') }} as event_microseconds
    from {{ ref('kindred', 'event_history') }}
    where user_key > 0
),

training_users as (
    select snapshots.snapshot, user_ids.user_key
    from {{ ref('kindred', 'user_ids') }} as user_ids
    cross join {{ ref('kindred', 'ranker_snapshots') }} as snapshots
    where snapshots.snapshot > 0 and {{ is_sampled_user('user_ids.user_id', 'snapshots.user_share') }}
),

-- A training snapshot has at most two million events, so Spark can broadcast its users.
snapshot_events as (
    select 0 as snapshot, events.* from events
    union all
    select /*+ broadcast(training_users) */ training_users.snapshot, events.*
    from events
    inner join training_users on events.user_key = training_users.user_key
),

repeated_pairs as (
    select distinct user_key, item_key from events where not is_latest
)

select{{ ' /*+ broadcast(repeated_pairs) */' if can_skip_single_events() }}
    snapshot_events.*,
    {%- for type_rank in list_event_type_ranks() %}
    snapshot_events.event_type = snapshots.type_{{ type_rank }} as is_type_{{ type_rank }},
    {%- endfor %}
    repeated_pairs.user_key is not null as is_repeated_pair,
    snapshot_events.is_target and snapshot_events.is_liked as is_conversion,
    snapshot_events.event_microseconds <= snapshots.cutoff as is_before_cutoff,
    snapshot_events.event_microseconds > snapshots.cutoff and snapshot_events.event_microseconds <= snapshots.labels_end as is_in_label_window,
    greatest(snapshots.cutoff - snapshot_events.event_microseconds, 0) / 86400e6 as age_days
from snapshot_events
inner join {{ ref('kindred', 'ranker_snapshots') }} as snapshots on snapshot_events.snapshot = snapshots.snapshot
left join repeated_pairs on snapshot_events.user_key = repeated_pairs.user_key and snapshot_events.item_key = repeated_pairs.item_key
