{{ enable_if(is_input_configured('recipients')) }}
{{ config(meta={
    'key': 'user_key',
    'inputs': ['recipients'],
    'compare': true,
    'temp_tables': ['keyed_users'],
    'hooks': {'keyed_users': 'validate_side_input'},
}) }}

with listed_users as (
    {{ select_input_ids(open_input('recipients'), 'user_id') }}
),

keyed_users as (
    select
        listed_users.id as user_id,
        user_ids.user_key,
        user_counts.user_key is not null as user_is_known
    from listed_users
    left join {{ ref('kindred', 'user_ids') }} as user_ids on listed_users.id = user_ids.user_id
    left join {{ ref('kindred', 'user_counts') }} as user_counts on user_ids.user_key = user_counts.user_key
)

select distinct user_key
from keyed_users
where user_key is not null
