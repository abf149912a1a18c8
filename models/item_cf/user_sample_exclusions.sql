{{ enable_if(is_module_enabled('item_cf')) }}
{{ config(tags='item_cf', meta={'key': 'user_key', 'stale_keys': ['user_counts'], 'filtered': ['heavy_users']}) }}

{%- set sample_size = get_config('item_cf').max_items_per_user %}

with heavy_users as (
    select user_key from {{ ref('kindred', 'user_counts') }} where liked_count > {{ sample_size }}
),

heavy_user_likes as (
    select user_key, item_key
    from {{ ref('kindred', 'history') }}
    where is_liked and user_key in (select heavy_users.user_key from heavy_users)
)

{{ select_likes_beyond_sample('heavy_user_likes', 'user_key', sample_size, ref('kindred', 'user_ids'), ref('kindred', 'item_ids')) }}
