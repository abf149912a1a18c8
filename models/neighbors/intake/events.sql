{%- set batch, columns = get_event_batch(), list_event_columns() %}
{%- set details = filter_event_columns(get_event_detail_columns()) %}
{{ enable_if(is_input_configured('events')) }}
{{ config(meta={
    'key': 'user_key',
    'previous_rows': 'stored_events',
    'keeps_history': true,
    'hooks': {'stored_events': 'commit_event_batch'},
    'changed_keys': {'reread_users': ['user_checksums']},
    'stale_keys': ['stale_users', 'user_ids'],
    'rebuild_above': none if has_event_column('loaded_at') else {'share': 0.5, 'of': 'user_checksums'},
    'filtered': ['users', 'guest_events', 'kept_events'],
    'compare': has_event_column('loaded_at'),
}) }}

-- Writing this table advances the watermark, so every other reader of the batch comes first.
-- depends_on: {{ ref('kindred', 'rejected_events') }}
with stored_events as (
    select
        cast(null as int) as user_key,
        cast(null as int) as item_key,
        {%- for column in list_event_attributes() %}
        cast(null as {{ get_event_column_type(column, batch) }}) as {{ column }},
        {%- endfor %}
        cast(null as boolean) as {{ 'is_partial' if details else 'is_latest' }}
    where false
),

input_events as (
    {{ select_input_events() }} and reason is null
),

reread_users as (
    select user_key from {{ ref('kindred', 'user_checksums') }}
),

stale_users as (
    {%- if batch.merges and has_event_column('event_id') %}
    -- A correction can move an event from any user to another.
    select user_key from {{ ref('kindred', 'user_checksums') }}
    union all
    select user_key from stored_events where event_id in (select input_events.event_id from input_events)
    {%- else %}
    -- Under loaded_at, a user who is only absent from this batch keeps their history.
    select user_key from reread_users
    where not {{ batch.merges }} or user_key in (select checksums.user_key from {{ ref('kindred', 'user_checksums') }} as checksums)
    {%- endif %}
),

users as (
    {{ select_keys_by_code('user', ref('kindred', 'user_ids'), batch.input) }}
),

items as (
    {{ select_keys_by_code('item', ref('kindred', 'item_ids'), batch.input) }}
),

guest_events as (
    select {{ get_guest_key('basket_id') }} as user_key, input_events.*
    from input_events
    where input_events.user_code is null and {{ has_event_column('basket_id') }}
),

batch_events as (
    select {{ columns }}
    from input_events
    inner join users on input_events.user_code = users.user_code
    inner join items on input_events.item_code = items.item_code
    union all
    select {{ columns }}
    from guest_events
    inner join items on guest_events.item_code = items.item_code
),

-- An erased user has no key.
kept_events as (
    select * from stored_events
    where user_key < 0 or user_key in (select users.user_key from users)
),

all_events as (
    select {{ columns }}{{ ', false as is_partial' if details }} from batch_events
    {%- if batch.merges %}
    union all
    {{ select_stored_events('kept_events', 'batch_events', batch) }}
    {%- endif %}
),

-- With event_id, only the rows of each id with the latest loaded_at count.
current_events as (
    {%- if has_event_column('event_id') and has_event_column('loaded_at') %}
    select *
    from (
        select *, rank() over (partition by event_id, case when event_id is null then user_key end order by loaded_at desc) as version_rank
        from all_events
    ) as versions
    where version_rank = 1 or event_id is null
    {%- else %}
    select * from all_events
    {%- endif %}
)

{{ select_distinct_events('current_events', ['is_partial'] if details else []) }}
