{%- set audiences, items_config = get_config('audiences'), get_audience_items_config() %}
{{ enable_if(is_module_enabled('audiences')) }}
{{ config(schema=none, tags='audiences', meta={
    'ids': {'item': 'item_ids', 'user': 'user_ids'},
    'inputs': ['audience_items'],
    'temp_tables': ['named_items', 'item_weights'],
    'hooks': {'named_items': 'validate_audience_items'} if items_config else {},
}) }}

with named_items as (
    {%- if items_config %}
    select named.id as item_id, item_ids.item_key, item_ids.item_key is not null as item_is_known
    from ({{ select_input_ids(open_input(items_config), 'item_id') }}) as named
    left join {{ ref('kindred', 'item_ids') }} as item_ids on named.id = item_ids.item_id
    {%- else %}
    select item_key from {{ ref('kindred', 'item_ids') }}
    {%- endif %}
),

items as (
    select item_key from {{ ref('kindred', 'int_available_items') }}
    where item_key in (select named_items.item_key from named_items)
),

similarities as (
    select item_key, similar_item_key, score
    from {{ get_state_relation('similar_items') }}
    where score > 0 and item_key in (select items.item_key from items)
),

totals as (
    select item_key, {{ exact_sum('score') }} as score from similarities group by item_key
),

-- The item itself weighs as much as all its similar items together. A new item has only the latter.
item_weights as (
    select item_key, item_key as source_key, 1e0 as weight from items
    union all
    select similarities.item_key, similarities.similar_item_key as source_key, similarities.score / totals.score as weight
    from similarities
    inner join totals on similarities.item_key = totals.item_key
),

events as (
    select * from {{ ref('kindred', 'event_history') }} where user_key > 0
),

bounds as (
    select {{ to_epoch_days('max(event_time)') }} as end_day from events
),

interests as (
    select
        events.item_key,
        events.user_key,
        {{ exact_sum(get_recency_weight('bounds.end_day - ' ~ to_epoch_days('events.event_time'), 120)) }} as weight
    from events
    cross join bounds
    where events.is_liked and events.item_key in (select item_weights.source_key from item_weights)
    group by events.item_key, events.user_key
),

users as (
    select user_key, user_id from {{ ref('kindred', 'user_ids') }} where {{ is_recipient('user_key') }}
),

excluded_pairs as (
    select item_key, user_key from {{ ref('kindred', 'history') }} where {{ 'true' if audiences.exclude == 'seen' else 'not is_liked' }}
    {%- if is_input_configured('exclusions') %}
    union all
    select item_key, user_key from {{ ref('kindred', 'exclusions') }}
    {%- endif %}
)

select row_key as item_key, candidate_key as user_key, rank, score
from {{ top_k_scored(
    'sum', audiences.recommendations, weights='item_weights', lists='interests', is_weighted=true, candidates='users', excluded='excluded_pairs'
) }} as top_k
