{%- set min_items = get_config('item_cf').min_items_per_user %}
{{ enable_if(is_module_enabled('item_cf')) }}
{{ config(materialized='ephemeral') }}

-- The likes of the users who have at least min_items_per_user.
select user_key, item_key, rating
from {{ ref('kindred', 'history') }}
where is_liked
    {%- if min_items > 1 %}
    and user_key in (select counts.user_key from {{ ref('kindred', 'user_counts') }} as counts where counts.liked_count >= {{ min_items }})
    {%- endif %}
