{{ enable_if(is_input_configured('events')) }}
{{ config(meta={
    'key': 'item_key',
    'inputs': ['items'],
    'previous_rows': 'stored_items',
    'keeps_history': true,
    'temp_tables': ['input_items', 'new_items'],
    'hooks': {'new_items': 'record_last_key'},
    'stale_keys': ['new_items'],
    'filtered': ['kept_items'],
}) }}

-- depends_on: {{ ref('kindred', 'event_batch_stats') }}
with input_events as (
    {{ select_input_events() }}
),

stored_items as (
    select cast(null as int) as item_key, cast(null as string) as item_id where false
),

input_items as (
    select cast(item_code as string) as item_id
    from input_events
    where reason is null
    group by item_code
    union
    select id as item_id
    from ({{ select_input_ids(open_input('items'), 'item_id') }}) as listed_items
    where id is not null
),

new_ids as (
    select item_id
    from input_items
    anti join stored_items using (item_id)
),

new_items as (
    select cast({{ get_last_key('item_ids') }} + row_index as int) as item_key, item_id
    from {{ number_rows('new_ids', ['item_id']) }} as numbered
),

-- An item that has left a mirrored input is dropped only in a rebuild, when no stored row can still refer to it.
kept_items as (
    select item_key, item_id
    from stored_items
    {%- if not get_event_batch().merges %}
    where item_id in (select input_items.item_id from input_items)
    {%- endif %}
)

select item_key, item_id from new_items
union all
select item_key, item_id from kept_items
