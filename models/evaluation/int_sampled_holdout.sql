{{ enable_if(is_module_enabled('evaluation')) }}
{{ config(materialized='ephemeral') }}

-- A hash of the ids draws the same likes on every run and target. Rounding down leaves every user some history.
with likes as (
    select
        interactions.user_key,
        interactions.item_key,
        row_number() over (partition by interactions.user_key order by md5(user_ids.user_id || ':' || item_ids.item_id)) as sample_rank,
        count(*) over (partition by interactions.user_key) as like_count
    from {{ ref('kindred', 'interactions') }} as interactions
    inner join {{ ref('kindred', 'user_ids') }} as user_ids on interactions.user_key = user_ids.user_key
    inner join {{ ref('kindred', 'item_ids') }} as item_ids on interactions.item_key = item_ids.item_key
    where {{ is_liked_rating(get_config('events')) }}
)

select user_key, item_key
from likes
where sample_rank <= like_count * {{ format_double(get_config('evaluation').holdout_share or 0.2) }} + 1e-9
