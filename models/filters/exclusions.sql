{%- set input = open_input('exclusions') %}
{{ enable_if(is_input_configured('exclusions')) }}
{{ config(meta={
    'key': 'user_key',
    'inputs': ['exclusions'],
    'compare': true,
    'temp_tables': ['keyed_pairs'],
    'hooks': {'keyed_pairs': 'validate_side_input'},
}) }}

with listed_pairs as (
    select
        {{ parse_column(input, 'user_id', 'id') }} as user_id,
        {{ parse_column(input, 'item_id', 'id') }} as item_id
    from {{ input.rows }} as input_rows
),

keyed_pairs as (
    select
        listed_pairs.*,
        user_ids.user_key,
        item_ids.item_key,
        user_ids.user_key is not null as user_is_known,
        item_ids.item_key is not null as item_is_known
    from listed_pairs
    left join {{ ref('kindred', 'user_ids') }} as user_ids on listed_pairs.user_id = user_ids.user_id
    left join {{ ref('kindred', 'item_ids') }} as item_ids on listed_pairs.item_id = item_ids.item_id
)

select distinct user_key, item_key
from keyed_pairs
where user_is_known and item_is_known
