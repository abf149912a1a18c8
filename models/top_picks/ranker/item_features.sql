{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(tags='top_picks', meta={'fixed_join_order': true, 'ignore_changes': ['event_history', 'user_ids']}) }}

-- Each user counts once per item, so that no one user makes an item popular.
with interactions as (
    select interactions.*, interactions.is_liked and users.user_key is not null as is_counted
    from {{ ref('kindred', 'int_snapshot_interactions') }} as interactions
    left join {{ ref('kindred', 'ranker_users') }} as users on interactions.snapshot = users.snapshot and interactions.user_key = users.user_key
),

counts as (
    select
        snapshot,
        item_key,
        count(*) filter (where is_counted) as user_count,
        count(*) filter (where is_counted and days_since_last <= {{ get_config('top_picks').popular_days }}) as recent_user_count,
        count(*) filter (where is_counted and conversion_count > 0) as converter_count,
        count(*) filter (where is_counted and conversion_count > 1) as repeater_count,
        {%- for days in [7, 30, 120] %}
        sum(case when is_counted then {{ decay_by_age('days_since_conversion', days) }} else 0 end) as converters_{{ days }}d,
        {%- endfor %}
        sum(case when is_counted then {{ decay_by_age('days_since_last', 7) }} else 0 end) as users_7d,
        sum(case when is_counted then {{ decay_by_age('days_since_first', 30) }} else 0 end) as new_users_30d
    from interactions
    group by snapshot, item_key
)

-- Dividing by user_share puts a snapshot with a sample of the users on the scale of the served one.
select
    counts.snapshot,
    counts.item_key,
    counts.user_count,
    counts.recent_user_count,
    ln(1 + counts.user_count / snapshots.user_share) as item_users,
    {%- for name in ['users_7d', 'new_users_30d', 'converters_7d', 'converters_30d', 'converters_120d'] %}
    ln(1 + counts.{{ name }} / snapshots.user_share) as item_{{ name }},
    {%- endfor %}
    ln((counts.repeater_count + 1e0) / (counts.converter_count + 5)) as item_repeat_rate
from counts
inner join {{ ref('kindred', 'ranker_snapshots') }} as snapshots on counts.snapshot = snapshots.snapshot
