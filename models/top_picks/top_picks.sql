{%- set picks, features = get_config('top_picks'), get_ranker_features() %}
{%- set has_catalog, has_pins = is_input_configured('items'), has_pinned_items() %}
{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(schema=none, tags='top_picks', meta={
    'fixed_join_order': true,
    'key': 'user_key',
    'ids': {'user': 'user_ids', 'item': 'item_ids'},
    'stale_keys': ['graph_candidates', 'popular_candidates'] + (['int_stale_pick_users'] if has_catalog else []),
    'rebuild_on': ['ranker_weights'],
    'sequential_slices': true,
}) }}

{%- if has_catalog %}
-- depends_on: {{ ref('kindred', 'int_stale_pick_users') }}
{%- endif %}
-- The second stage: score each candidate, apply the rules of kindred_items, and cut the list.
with weights as (
    select
        {%- for name in features %}
        max(case when feature = '{{ name }}' then weight end) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ get_state_relation('ranker_weights') }}
),

weighted_sums as (
    select
        features.user_key,
        features.item_key,
        features.because_of_key,
        features.is_repeat,
        {%- for name in features %}
        {{ '+' if not loop.first }} weights.{{ name }} * features.{{ name }}
        {%- endfor %} as weighted_sum
    from {{ ref('kindred', 'int_ranker_features') }} as features
    cross join weights
    where features.snapshot = 0
),

-- Rounding keeps floating-point noise from deciding a rank.
scores as (
    select weighted_sums.*, items.item_id, items.category, items.pinned_rank, items.boost * exp(floor(weighted_sums.weighted_sum * 1e9 + 5e-1) / 1e9) as score
    from weighted_sums
    inner join {{ ref('kindred', 'int_candidate_items') }} as items on weighted_sums.item_key = items.item_key and items.snapshot = 0
),

-- A pinned item counts toward its category's limit, and is never dropped for it.
best_scores as (
    {{ select_capped_lists(
        'scores', 'user_key', picks.recommendations, picks.max_per_category,
        order=(['pinned_rank asc nulls last'] if has_pins else []) + ['score desc'], is_exempt='pinned_rank is not null'
    ) }}
),

{%- if has_pins %}
-- Pinned items come first in rank. Each then moves down, past as many other items as its pinned_rank needs.
positions as (
    select
        *,
        case
            when pinned_rank is null then rank - count(pinned_rank) over (partition by user_key)
            else max(pinned_rank - rank) over (partition by user_key order by rank) + 5e-1
        end as position
    from best_scores
),
{%- endif %}

lists as (
    {%- if has_pins %}
    select *, row_number() over (partition by user_key order by position, rank) as final_rank from positions
    {%- else %}
    select *, rank as final_rank from best_scores
    {%- endif %}
)

select
    lists.user_key,
    lists.item_key,
    items.title,
    cast(lists.final_rank as int) as rank,
    lists.score,
    case
        when lists.pinned_rank is not null then 'pinned'
        when lists.is_repeat then 'repeat'
        when lists.because_of_key is not null then 'item_graph'
        else 'popularity'
    end as method,
    case when lists.pinned_rank is null and not lists.is_repeat then reasons.item_id end as because_of,
    lists.is_repeat
from lists
inner join {{ ref('kindred', 'int_candidate_items') }} as items on lists.item_key = items.item_key and items.snapshot = 0
left join {{ ref('kindred', 'item_ids') }} as reasons on lists.because_of_key = reasons.item_key
