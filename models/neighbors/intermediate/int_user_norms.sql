{{ enable_if(is_module_enabled('user_cf')) }}
{{ config(materialized='ephemeral', meta={'temp_table': true}) }}

-- Likes are binary, so the squared norm of a user's vector is the number of liked items.
select
    user_counts.user_key,
    user_ids.user_id,
    user_counts.liked_count as norm
from {{ ref('kindred', 'user_counts') }} as user_counts
inner join {{ ref('kindred', 'user_ids') }} as user_ids on user_counts.user_key = user_ids.user_key
where user_counts.liked_count > 0
