{{ enable_if(is_module_enabled('user_cf')) }}
{{ config(materialized='ephemeral', meta={
    'incremental_only': true,
    'changed_keys': {'changed_users': ['user_counts', 'item_sample_exclusions']},
    'temp_tables': ['changed_users'],
    'hooks': {'changed_users': 'abort_if_many_users_changed'},
}) }}

-- The users whose history or sampled likes have changed since `neighbors` was written.
with changed_users as (
    select user_key from {{ ref('kindred', 'user_counts') }}
    union
    select user_key from {{ ref('kindred', 'item_sample_exclusions') }}
)

select user_key from changed_users
