{%- set input = open_input('friends') %}
{{ enable_if(is_module_enabled('friend_cf')) }}
{{ config(tags='friend_cf', meta={
    'key': 'user_key',
    'inputs': ['friends'],
    'compare': true,
    'temp_tables': ['keyed_links'],
    'hooks': {'keyed_links': 'validate_side_input', 'invalid_values': 'reject_invalid_values'},
}) }}

with listed_links as (
    select
        {{ parse_column(input, 'user_id', 'id') }} as user_id,
        {{ parse_column(input, 'friend_id', 'id') }} as friend_id,
        {{ parse_column(input, 'trust', 'number') if 'trust' in input.type_categories else '1e0' }} as trust,
        {{ parse_column(input, 'trust', 'text') }} as raw_trust
    from {{ input.rows }} as input_rows
),

-- A user with friends but no events has a key too. A forgotten user has none.
keyed_links as (
    select
        listed_links.*,
        users.user_key,
        friends.user_key as friend_key,
        user_counts.user_key is not null as user_is_known,
        friend_counts.user_key is not null as friend_is_known
    from listed_links
    left join {{ ref('kindred', 'user_ids') }} as users on listed_links.user_id = users.user_id
    left join {{ ref('kindred', 'user_ids') }} as friends on listed_links.friend_id = friends.user_id
    left join {{ ref('kindred', 'user_counts') }} as user_counts on users.user_key = user_counts.user_key
    left join {{ ref('kindred', 'user_counts') }} as friend_counts on friends.user_key = friend_counts.user_key
),

invalid_values as (
    select 'trust' as column_name, raw_trust as value, 'a number. Correct such rows, or leave them out with `where`' as expected
    from keyed_links
    where trust is null and user_key is not null and friend_key is not null
),

links as (
    select user_key, friend_key, trust from keyed_links
    union all
    select friend_key as user_key, user_key as friend_key, trust from keyed_links
    where {{ input.config.get('mutual', false) }}
)

select user_key, friend_key, max(trust) as trust
from links
where user_key != friend_key and trust > 0
group by user_key, friend_key
