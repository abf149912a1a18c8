{{ enable_if(is_module_enabled('clusters')) }}
{{ config(schema=none, tags='clusters', meta={
    'ids': {'item': 'item_ids'},
    'ignore_changes': ['user_ids', 'item_ids'],
    'previous_rows': 'stored_vectors',
    'keeps_history': true,
    'changed_keys': {'changed_users': ['user_counts']},
    'hooks': {'stored_vectors': 'record_training_settings'},
}) }}

with stored_vectors as (
    select
        cast(null as int) as item_key,
        cast(null as int) as dimension,
        cast(null as double) as value,
        cast(null as double) as context
    where false
),

-- A later run starts from the stored vectors, and trains on the users who have changed since.
checkpoint as (
    select * from stored_vectors where {{ can_continue_training() }}
),

changed_users as (
    select user_key from {{ ref('kindred', 'user_counts') }}
),

likes as (
    select user_key, item_key
    from {{ ref('kindred', 'history') }}
    where is_liked and user_key in (select changed_users.user_key from changed_users)
),

items as (
    select item_key, count(*) as user_count
    from {{ ref('kindred', 'history') }}
    where is_liked
    group by item_key
)

select item_key, dimension, value, context
from {{ train_item2vec(
    get_config('clusters'), likes='likes', items='items', checkpoint='checkpoint', user_ids=ref('kindred', 'user_ids'), item_ids=ref('kindred', 'item_ids')
) }} as vectors
