{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(tags='top_picks', meta={'compare': true, 'temp_tables': ['serving_cutoff', 'hours'], 'hooks': {'events': 'record_repeat_count'}}) }}

-- A snapshot is the log up to a cutoff. Snapshot 0 is served. The others end earlier, and the events that follow each are its labels.
-- Item-level tables and weights are recomputed only when these rows change.
with events as (
    select *, {{ get_event_microseconds('event_time') }} as event_microseconds
    from {{ ref('kindred', 'event_history') }}
    where user_key > 0
),

period as (
    select max(event_microseconds) - max(event_microseconds) % {{ (get_config('top_picks').refresh_hours * 3600e6) | round | int }} as start_time
    from events
),

-- A log that lies mostly within the current period is used whole.
serving_cutoff as (
    select
        case
            when 2 * count(case when events.event_microseconds <= period.start_time then 1 end) >= count(*) then max(period.start_time)
            else max(events.event_microseconds)
        end as cutoff
    from events
    cross join period
),

settled_events as (
    select * from events where event_microseconds <= (select serving_cutoff.cutoff from serving_cutoff)
),

hours as (
    select
        floor(event_microseconds / 3600e6) as hour_index,
        event_type,
        max(event_microseconds) as last_time,
        count(*) as event_count,
        {{ sum_row_hashes(['user_key', 'item_key', 'event_microseconds', 'event_type', 'rating']) }} as checksum
    from settled_events
    group by floor(event_microseconds / 3600e6), event_type
),

totals as (
    select
        cast(coalesce(sum(event_count), 0) as bigint) as event_count,
        cast(sum(checksum) as string) as checksum,
        (select count(distinct settled_events.user_key) from settled_events) as user_count
    from hours
),

running_counts as (
    select max(last_time) as last_time, sum(sum(event_count)) over (order by hour_index) as event_count
    from hours
    group by hour_index
),

-- Cutoffs at 90%, 80% and 70% of the events. A large log has enough labels after the first, and only the udf engine learns.
training_cutoffs as (
    select max(running_counts.last_time) as cutoff
    from running_counts
    cross join totals
    inner join (values (9), (8), (7)) as shares (tenths) on 10 * running_counts.event_count <= shares.tenths * totals.event_count
    where (shares.tenths = 9 or totals.event_count <= 1000000) and {{ get_engine() == 'udf' }}
    group by shares.tenths
),

snapshots as (
    select cast(row_number() over (order by cutoff desc) - 1 as int) as snapshot, cutoff, lag(cutoff) over (order by cutoff desc) as labels_end
    from (
        select cutoff from serving_cutoff
        union
        select cutoff from training_cutoffs
    ) as cutoffs
),

event_types as (  -- noqa: ST03
    select event_type, row_number() over (order by sum(event_count) desc, event_type asc) as type_rank
    from hours
    where event_type is not null
    group by event_type
)

select
    snapshots.*,
    case when snapshots.snapshot = 0 then 1e0 else least(1e0, 2e6 / totals.event_count) end as user_share,
    {%- for type_rank in list_event_type_ranks() %}
    (select max(event_types.event_type) from event_types where event_types.type_rank = {{ type_rank }}) as type_{{ type_rank }},
    {%- endfor %}
    totals.*
from snapshots
cross join totals
