{{ enable_if(is_module_enabled('top_picks') and is_input_configured('items')) }}
{{ config(materialized='ephemeral', meta={'incremental_only': true, 'previous_rows': 'stored_candidates', 'changed_keys': {'changed_items': ['catalog']}}) }}

-- All users, once kindred_items has changed for an item that can be or was anyone's popular candidate. A new item is neither.
with stored_candidates as (
    select cast(null as int) as item_key where false
),

changed_items as (
    select item_key from {{ ref('kindred', 'catalog') }}
),

shared_items as (
    select item_key from {{ ref('kindred', 'item_features') }}
    union all
    select item_key from {{ ref('kindred', 'catalog') }} where pinned_rank is not null
    union all
    select item_key from stored_candidates
)

select user_key
from {{ ref('kindred', 'user_ids') }}
where (select count(*) from shared_items semi join changed_items using (item_key)) > 0
