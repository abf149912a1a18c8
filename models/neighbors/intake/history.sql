{{ enable_if(is_input_configured('events')) }}
{{ config(meta={'view': true}) }}

select
    user_key,
    item_key,
    event_time,
    rating,
    {{ is_liked_rating(get_config('events')) }} as is_liked
from {{ ref('kindred', 'interactions') }}
where {{ is_in_history_window(ref('kindred', 'interactions')) }}
