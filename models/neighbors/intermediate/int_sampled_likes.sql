{{ enable_if(is_module_enabled('user_cf')) }}
{{ config(materialized='ephemeral') }}

-- The likes that count toward cnt12: at most max_users_per_item for each item.
select user_key, item_key
from {{ ref('kindred', 'history') }} as history
anti join {{ ref('kindred', 'item_sample_exclusions') }} using (user_key, item_key)
where history.is_liked
