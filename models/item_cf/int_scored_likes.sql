{%- set cf = get_config('item_cf') %}
{{ enable_if(is_module_enabled('item_cf')) }}
{{ config(materialized='ephemeral') }}

-- The likes from which a user's recommendations are scored: all, or the scored_items_per_user highest rated.
with ranked as (
    select *, rank() over (partition by user_key order by rating desc) as rating_rank
    from {{ ref('kindred', 'int_item_cf_likes') }}
)

select user_key, item_key, {{ 'rating' if cf.use_ratings else '1e0' }} as weight
from {{ 'ranked where rating_rank <= ' ~ cf.scored_items_per_user if cf.scored_items_per_user else ref('kindred', 'int_item_cf_likes') }}
