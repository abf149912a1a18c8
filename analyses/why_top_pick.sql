{{ config(enabled=is_module_enabled('top_picks')) }}

-- The features behind a row of top_picks. Its score is the item's boost times exp(sum of the contributions).
-- dbt show --select why_top_pick --limit 50 --vars '{user_id: "42", item_id: "7"}'
with picks as (
    select picks.user_id, picks.item_id, features.*
    from {{ ref('kindred', 'top_picks') }} as picks
    inner join {{ ref('kindred', 'user_ids') }} as user_ids on picks.user_id = user_ids.user_id
    inner join {{ ref('kindred', 'item_ids') }} as item_ids on picks.item_id = item_ids.item_id
    inner join {{ ref('kindred', 'int_ranker_features') }} as features
        on user_ids.user_key = features.user_key and item_ids.item_key = features.item_key and features.snapshot = 0
    where {{ filter_by_var('picks.user_id', 'user_id') }} and {{ filter_by_var('picks.item_id', 'item_id') }}
),

feature_values as (
    select
        picks.user_id,
        picks.item_id,
        weights.feature,
        case weights.feature
            {%- for name in get_ranker_features() %}
            when '{{ name }}' then picks.{{ name }}
            {%- endfor %}
        end as value,
        weights.weight
    from picks
    cross join {{ ref('kindred', 'ranker_weights') }} as weights
)

select user_id, item_id, feature, value, weight, value * weight as contribution
from feature_values
where value * weight != 0
order by user_id asc, item_id asc, abs(contribution) desc, feature asc
