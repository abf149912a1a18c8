{{ enable_if(is_input_configured('events')) }}
{{ config(meta={
    'inputs': ['events', 'forgotten_users'],
    'temp_tables': ['stats'],
    'hooks': {'usable_events': 'advance_event_watermark', 'stats': 'validate_event_batch'},
}) }}

with input_events as (
    {{ select_input_events() }}
),

usable_events as (
    select loaded_at from input_events where reason is null
),

events as (
    select
        *,
        case when {{ has_event_column('basket_id') }} and user_code is null and reason is null then {{ get_guest_key('basket_id') }} end as guest_key,
        case when reason is not null then concat_ws(',', reason, raw_event_time, raw_rating, raw_loaded_at) end as rejected_values
    from input_events
),

-- A user whose checksum changes has events to read again.
stats as (
    select
        cast(user_code as string) as user_id,
        max(guest_key) as guest_key,
        count(*) as row_count,
        count(case when reason is null then 1 end) as usable_count,
        count(case when reason like 'unreadable%' then 1 end) as unreadable_count,
        count(case when event_time is null then parsed_time end) as future_count,
        count(case when reason = 'id too long' then 1 end) as too_long_count,
        count(case when {{ is_target_type(get_config('events')) }} then 1 end) as target_count,
        max(event_time) as max_event_time,
        {{ sum_row_hashes(['user_code', 'item_code', 'rejected_values'] + list_event_attributes()) }} as checksum
    from events
    group by user_code{{ ', guest_key' if has_event_column('basket_id') }}
)

select * from stats
