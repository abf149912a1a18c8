{{ enable_if(is_module_enabled('user_cf')) }}
{{ config(tags='user_cf', meta={'key': 'user_key', 'compare': true, 'temp_tables': ['hot_items']}) }}

{%- set sample_size = get_config('user_cf').max_users_per_item %}

with hot_items as (
    select item_key
    from {{ ref('kindred', 'history') }}
    where is_liked
    group by item_key
    having count(*) > {{ sample_size }}
),

hot_item_likes as (
    select user_key, item_key
    from {{ ref('kindred', 'history') }}
    where is_liked and item_key in (select hot_items.item_key from hot_items)
)

{{ select_likes_beyond_sample('hot_item_likes', 'item_key', sample_size, ref('kindred', 'user_ids'), ref('kindred', 'item_ids')) }}
