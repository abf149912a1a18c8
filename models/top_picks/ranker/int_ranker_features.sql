{%- set logarithms = list_decayed_own_counts() + ['days_since_last', 'days_since_first'] %}
{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(materialized='ephemeral') }}

-- The features of each candidate, for training and for serving. They are never stored. get_ranker_features() describes each.
with users as (
    select
        snapshot,
        user_key,
        ln(1 + count(*)) as user_items,
        ln(1 + sum(events_30d)) as user_activity,
        ln((count(case when conversion_count > 1 then 1 end) + 1e0) / (count(case when conversion_count > 0 then 1 end) + 5)) as user_repeat_rate
    from {{ ref('kindred', 'int_user_items') }}
    group by snapshot, user_key
),

-- A user with no events, or an item with none before the cutoff, has the values of zero counts.
base_features as (
    select
        candidates.*,
        ln(1 + 20 * candidates.graph_share) as graph_score,
        {%- for name in ['users', 'users_7d', 'new_users_30d', 'converters_7d', 'converters_30d', 'converters_120d'] %}
        coalesce(items.item_{{ name }}, 0) as item_{{ name }},
        {%- endfor %}
        coalesce(items.item_repeat_rate, -ln(5)) as item_repeat_rate,
        coalesce(users.user_items, 0) as user_items,
        coalesce(users.user_activity, 0) as user_activity,
        coalesce(users.user_repeat_rate, -ln(5)) as user_repeat_rate,
        {%- if can_repeat_items() %}
        case when history.is_liked then 1e0 else 0 end as own,
        case when history.is_liked then least(history.conversion_count, 1e0) else 0 end as own_converted,
        case when history.is_liked then ln(1 + history.event_count) else 0 end as own_events,
        {%- for name in logarithms %}
        case when history.is_liked then ln(1 + history.{{ name }}) else 0 end as own_{{ name }},
        {%- endfor %}
        {%- endif %}
        {{ 'history.user_key is not null' if can_repeat_items() else 'false' }} as is_repeat
    from {{ ref('kindred', 'int_ranker_candidates') }} as candidates
    left join {{ ref('kindred', 'item_features') }} as items on candidates.snapshot = items.snapshot and candidates.item_key = items.item_key
    left join users on candidates.snapshot = users.snapshot and candidates.user_key = users.user_key
    {%- if can_repeat_items() %}
    left join {{ ref('kindred', 'int_user_items') }} as history
        on candidates.snapshot = history.snapshot and candidates.user_key = history.user_key and candidates.item_key = history.item_key
    {%- endif %}
)

-- A user's own feature is the same for all their candidates, so it matters only in a product. The divisors keep scales similar.
select
    *,
    {%- if can_repeat_items() %}
    {%- for name in ['graph_score', 'item_users', 'item_converters_7d', 'item_repeat_rate', 'user_items', 'user_activity', 'user_repeat_rate'] %}
    own * {{ name }} as own_x_{{ name }},
    {%- endfor %}
    own_events * item_converters_30d / 4 as own_events_x_popularity,
    own_events * user_activity / 4 as own_events_x_user_activity,
    own_events * user_repeat_rate / 2 as own_events_x_user_repeat_rate,
    own_other_events_30d * item_converters_30d / 2 as own_other_events_x_popularity,
    own_other_events_2d * own_converted as own_other_events_x_converted,
    {%- endif %}
    item_converters_30d * user_items / 4 as popularity_x_user_items,
    item_converters_30d * user_repeat_rate / 4 as popularity_x_user_repeat_rate
from base_features
