{{ enable_if(is_input_configured('events')) }}
{{ config(meta={
    'key': 'user_key',
    'inputs': ['recipients', 'friends'],
    'previous_rows': 'stored_users',
    'keeps_history': true,
    'temp_tables': ['new_users'],
    'hooks': {'new_users': 'record_last_key'},
    'stale_keys': ['new_users', 'removed_users'],
    'filtered': ['kept_users'],
}) }}

with stored_users as (
    select cast(null as int) as user_key, cast(null as string) as user_id where false
),

-- A recipient, or a user with friends, gets recommendations without having events, and so needs a key too.
listed_users as (
    {{ select_input_ids(open_input('recipients'), 'user_id') }}
    union all
    {{ select_input_ids(open_input('friends'), 'user_id') }}
    {%- if is_input_configured('friends') and get_config('friends').mutual %}
    union all
    {{ select_input_ids(open_input('friends'), 'friend_id') }}
    {%- endif %}
),

input_users as (
    select user_id
    from {{ ref('kindred', 'event_batch_stats') }}
    where usable_count > 0 and user_id is not null
    union
    select id as user_id
    from listed_users
    where id is not null and not {{ is_forgotten('listed_users.id') }}
),

new_ids as (
    select user_id
    from input_users
    anti join stored_users using (user_id)
),

new_users as (
    select cast({{ get_last_key('user_ids') }} + row_index as int) as user_key, user_id
    from {{ number_rows('new_ids', ['user_id']) }} as numbered
),

removed_users as (
    select stored_users.user_key
    from stored_users
    {%- if get_event_batch().merges %}
    where {{ is_forgotten('stored_users.user_id') }}
    {%- else %}
    anti join input_users using (user_id)
    {%- endif %}
),

kept_users as (
    select user_key, stored_users.user_id
    from stored_users
    anti join removed_users using (user_key)
)

select user_key, user_id from new_users
union all
select user_key, user_id from kept_users
