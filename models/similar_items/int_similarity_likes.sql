{%- set sample_size = get_config('similar_items').max_items_per_user %}
{{ enable_if(is_module_enabled('similar_items')) }}
{{ config(materialized='ephemeral', meta={'temp_tables': ['unsampled_likes']}) }}

-- All likes, but only a sample of a user's who has more than max_items_per_user.
with likes as (
    select item_key, user_key from {{ ref('kindred', 'history') }} where is_liked
),

heavy_user_likes as (
    select user_key, item_key
    from likes
    where user_key in (select counts.user_key from {{ ref('kindred', 'user_counts') }} as counts where counts.liked_count > {{ sample_size }})
),

unsampled_likes as (
    {{ select_likes_beyond_sample('heavy_user_likes', 'user_key', sample_size, ref('kindred', 'user_ids'), ref('kindred', 'item_ids')) }}
)

select item_key, user_key
from likes
anti join unsampled_likes using (user_key, item_key)
