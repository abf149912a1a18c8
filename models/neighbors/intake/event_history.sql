{{ enable_if(is_input_configured('events')) }}
{{ config(meta={'view': true}) }}

select
    user_key,
    item_key,
    {{ select_event_columns(['event_time', 'event_type', 'basket_id', 'rating']) }},
    {{ is_liked_rating(get_config('events')) }} as is_liked,
    {{ is_target_type(get_config('events')) }} as is_target,
    is_latest
from {{ ref('kindred', 'events') }}
where {{ is_in_history_window(ref('kindred', 'interactions')) }}{{ ' and is_distinct' if has_event_column('event_id') }}
