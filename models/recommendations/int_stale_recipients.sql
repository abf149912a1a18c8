{{ enable_if(is_module_enabled('user_cf')) }}
{{ config(materialized='ephemeral', meta={
    'incremental_only': true,
    'changed_keys': {
        'changed_lists': ['neighbors', 'exclusions', 'recipients'],
        'changed_users': ['user_counts'],
        'changed_items': ['catalog'] if is_input_configured('items') else [],
    },
}) }}

-- The users whose recommendations an incremental run writes again. Each `changed_` CTE then has only the changed keys.
with changed_lists as (
    select user_key from {{ get_state_relation('neighbors') }}
),

changed_users as (
    select user_key from {{ ref('kindred', 'user_counts') }}
),

changed_items as (
    select item_key from {{ ref('kindred', 'item_ids') }} where {{ is_input_configured('items') }}
),

changed_neighbors as (
    select user_key from changed_users
    union all
    select user_key from {{ ref('kindred', 'history') }}
    where item_key in (select changed_items.item_key from changed_items)
)

select user_key from changed_lists
union all
select user_key from changed_users
union all
select user_key from {{ get_state_relation('neighbors') }}
where neighbor_key in (select changed_neighbors.user_key from changed_neighbors)
