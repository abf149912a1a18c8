{#- SQL expressions that the models of top_picks share. -#}

{#- Kernels take one integer key. A node combines a key with its snapshot, so one call serves all snapshots. -#}
{% macro encode_node(key, snapshot) -%}
    (4 * {{ key }} + {{ snapshot }})
{%- endmacro %}

{% macro decode_node_key(node) -%}
    cast(floor({{ node }} / 4e0) as int)
{%- endmacro %}

{% macro decode_node_snapshot(node) -%}
    ({{ node }} % 4)
{%- endmacro %}

{#- Epoch microseconds. Without event_time, all events are at time 0. -#}
{% macro get_event_microseconds(event_time) -%}
    coalesce({{ to_epoch_microseconds(event_time) }}, 0)
{%- endmacro %}

{#- Exponential decay, in steps of 2^-30 so that sums do not depend on the row order. A null age gives 0. -#}
{% macro decay_by_age(age_days, half_life_days) -%}
    coalesce(floor(exp(-ln(2) / {{ half_life_days }} * {{ age_days }}) * 1073741824) / 1073741824e0, 0)
{%- endmacro %}

{#-
    One row per (snapshot, user_key, item_key) of `events`, which are rows of int_snapshot_events. It has the named columns,
    and `is_liked` by the rule of kindred_events.repeats.
-#}
{% macro aggregate_by_pair(events, sums, minimums, maximums) -%}
    {%- set takes_latest = has_event_column('rating') and get_config('events').repeats != 'max' -%}
    {%- set skips_single_events = can_skip_single_events() -%}
    {%- if skips_single_events %}
    select snapshot, user_key, item_key, {{ (sums + minimums + maximums) | join(', ') }}, coalesce(is_liked, false) as is_liked
    from {{ events }}
    where not is_repeated_pair
    union all
    {%- endif %}
    select
        snapshot,
        user_key,
        item_key,
        {%- for name in sums %}
        cast(sum({{ name }}) as double) as {{ name }},
        {%- endfor %}
        {%- for name in minimums + maximums %}
        {{ 'min' if name in minimums else 'max' }}({{ name }}) as {{ name }},
        {%- endfor %}
        coalesce({{ max_by('is_liked', ['event_microseconds', 'rating']) if takes_latest else 'max(is_liked)' }}, false) as is_liked
    from {{ events }}
    {{ 'where is_repeated_pair' if skips_single_events }}
    group by snapshot, user_key, item_key
{%- endmacro %}

{% macro can_skip_single_events() %}
    {{ return(adapter.dispatch('can_skip_single_events', 'kindred')()) }}
{% endmacro %}

{#- Most pairs have one event, and bypassing the hash table makes those several times faster. -#}
{% macro default__can_skip_single_events() %}
    {{ return(true) }}
{% endmacro %}

{#- Unless the repeated pairs can be broadcast, finding the others would shuffle the events just as grouping does. -#}
{% macro spark__can_skip_single_events() %}
    {{ return(kindred.get_table_properties('ranker_snapshots').get('has_few_repeats', false)) }}
{% endmacro %}

{#- A hook of ranker_snapshots. -#}
{% macro record_repeat_count(events, plan) %}
    {% set query = 'select count(case when not is_latest then 1 end) < least(count(*) / 4, 1e6) from ' ~ events ~ ' as events' %}
    {% do plan.properties.update(has_few_repeats=query_scalar(query)) %}
{% endmacro %}

{#- Whether a user is in a repeatable sample with this share of all users. -#}
{% macro is_sampled_user(user_id, share) -%}
    ({{ share }} >= 1 or substr(md5({{ user_id }}), 1, 4) < lower(lpad(hex(cast(ceil(65535 * {{ share }}) as bigint)), 4, '0')))
{%- endmacro %}
