{%- set features = get_ranker_features() %}
{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(schema=none, tags='top_picks', meta={
    'fixed_join_order': true,
    'ignore_changes': ['event_history', 'user_ids', 'recipients', 'exclusions', 'graph_candidates', 'popular_candidates'],
    'temp_tables': ['learned_weights'],
    'hooks': {'learned_weights': 'log_ranker_weights'},
}) }}

-- user_index assigns users to validation folds. It follows their ids, because keys depend on the order in which events arrived.
with labelled_users as (
    select user_key, row_number() over (order by md5(user_id)) as user_index
    from {{ ref('kindred', 'user_ids') }}
    where user_key in (select labels.user_key from {{ ref('kindred', 'ranker_labels') }} as labels)
),

examples as (  -- noqa: ST03
    select
        labelled_users.user_index,
        features.snapshot,
        case when labels.item_key is null then 0 else 1 end as label,
        {%- for name in features %}
        features.{{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ ref('kindred', 'int_ranker_features') }} as features
    inner join labelled_users on features.user_key = labelled_users.user_key
    left join {{ ref('kindred', 'ranker_labels') }} as labels
        on features.snapshot = labels.snapshot and features.user_key = labels.user_key and features.item_key = labels.item_key
    where features.snapshot > 0
),

learned_weights as (
    select feature_index, weight from {{ fit_ranker_weights('examples') }} as fitted
),

built_in_weights as (
    select *
    from (
        values
        {%- for name, (weight, description) in features.items() %}
        ({{ loop.index0 }}, '{{ name }}', {{ format_double(weight) }}, {{ quote_string(description) }}){{ ',' if not loop.last }}
        {%- endfor %}
    ) as listed (feature_index, feature, weight, description)
)

select
    'top_picks' as ranker,
    built_in_weights.feature,
    coalesce(learned_weights.weight, built_in_weights.weight) as weight,
    learned_weights.weight is not null as is_learned,
    built_in_weights.description,
    {%- if has_event_column('event_type') %}
    case built_in_weights.feature
        {%- for type_rank in list_event_type_ranks() %}
        when 'own_type_{{ type_rank }}_events' then snapshots.type_{{ type_rank }}
        {%- endfor %}
    end as event_type
    {%- else %}
    cast(null as string) as event_type
    {%- endif %}
from built_in_weights
left join learned_weights on built_in_weights.feature_index = learned_weights.feature_index
inner join {{ ref('kindred', 'ranker_snapshots') }} as snapshots on snapshots.snapshot = 0
