{%- set input = open_input('items') %}
{{ enable_if(is_input_configured('items')) }}
{{ config(meta={
    'key': 'item_key',
    'inputs': ['items'],
    'compare': true,
    'temp_tables': ['listed_items'],
    'hooks': {'listed_items': 'validate_side_input', 'invalid_values': 'reject_invalid_values', 'unlisted_items': 'log_unlisted_items'},
}) }}

with listed_items as (
    select
        {{ parse_column(input, 'item_id', 'id') }} as item_id,
        true as item_is_known,
        {%- for column in ['title', 'description'] %}
        {{ parse_column(input, column, 'text') }} as {{ column }},
        {%- endfor %}
        {%- for column, value_type in {'available': 'boolean', 'boost': 'number', 'pinned_rank': 'number'}.items() %}
        {{ parse_column(input, column, value_type) }} as {{ column }},
        {{ trim_whitespace(parse_column(input, column, 'text')) }} as raw_{{ column }},
        {%- endfor %}
        {{ parse_column(input, 'category', 'id') }} as category
    from {{ input.rows }} as input_rows
),

invalid_values as (
    select 'available' as column_name, raw_available as value, 'true or false, yes or no, 1 or 0, or blank for false' as expected
    from listed_items
    where raw_available is not null and available is null
    union all
    select 'boost' as column_name, raw_boost as value, 'a number above 0, or blank for 1' as expected
    from listed_items
    where raw_boost is not null and not coalesce(boost > 0, false)
    union all
    select 'pinned_rank' as column_name, raw_pinned_rank as value, 'an integer from 1 to 1,000,000, or blank' as expected
    from listed_items
    where raw_pinned_rank is not null and not coalesce(pinned_rank between 1 and 1000000 and pinned_rank = floor(pinned_rank), false)
),

unlisted_items as (
    select item_ids.item_key
    from {{ ref('kindred', 'item_ids') }} as item_ids
    anti join listed_items using (item_id)
)

-- An item that is listed twice is unavailable if either row says so.
select
    item_ids.item_key,
    max(listed_items.title) as title,
    min(coalesce(listed_items.available, {{ 'available' not in input.type_categories }})) as available,
    max(listed_items.category) as category,
    max(listed_items.description) as description,
    coalesce(max(listed_items.boost), 1) as boost,
    cast(min(listed_items.pinned_rank) as int) as pinned_rank,
    count(listed_items.item_id) > 0 as is_listed
from {{ ref('kindred', 'item_ids') }} as item_ids
left join listed_items on item_ids.item_id = listed_items.item_id
group by item_ids.item_key
