{{ enable_if(is_input_configured('events')) }}
{{ config(meta={'key': 'user_key', 'compare': true}) }}

select
    coalesce(user_ids.user_key, stats.guest_key) as user_key,
    stats.checksum
from {{ ref('kindred', 'event_batch_stats') }} as stats
left join {{ ref('kindred', 'user_ids') }} as user_ids on stats.user_id = user_ids.user_id
where coalesce(user_ids.user_key, stats.guest_key) is not null
