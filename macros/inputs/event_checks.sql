{#- Hooks of the intake models. They stop the run on bad events before any table has changed. -#}

{% macro advance_event_watermark(usable_events, plan) %}
    {% do advance_watermark('events', get_event_batch(), usable_events, plan) %}
{% endmacro %}

{#- `events` commits the position that event_batch_stats has recorded, atomically with the rows. -#}
{% macro commit_event_batch(relation, plan) %}
    {% do plan.properties.update(batch=get_table_properties('event_batch_stats').batch) %}
{% endmacro %}

{% macro validate_event_batch(stats, plan) %}
    {% set batch, stored = get_event_batch(), get_table_properties('events').get('batch') %}
    {% set is_later_run = plan.previous and stored and stored.location == batch.location and stored.parse_options == batch.parse_options %}
    {% set totals = query_batch_totals(stats, plan) %}
    {% set rows = '(' ~ select_parsed_events(batch.input, batch) ~ ')' %}

    {% if totals.too_long_count %}
        {% do raise_error(
            'kindred_events: ' ~ totals.too_long_count ~ ' rows have an id of over ' ~ get_max_id_length() ~ ' characters. '
            ~ 'Check the column keys, or leave those rows out with `where`.'
        ) %}
    {% endif %}
    {% do validate_unreadable_share(rows, totals, batch, is_later_run) if totals.unreadable_count %}
    {% if not batch.merges %}
        {% if not totals.usable_count and not (is_later_run and query_row_count('(select 1 from ' ~ rows ~ ' as events where reason is null)')) %}
            {% do raise_error('kindred_events has no usable row among ' ~ totals.row_count ~ '. Check `from`, `where`, and the user_id and item_id keys.') %}
        {% elif totals.usable_count and not totals.target_count %}
            {% do raise_error('kindred_events.target_events matches no event_type in the input. Check its spelling and letter case.') %}
        {% endif %}
        {% do validate_no_sudden_loss(rows, totals, batch, stored) if is_later_run and totals.lost_count and not flags.FULL_REFRESH %}
    {% endif %}

    {% set forgotten_checksum = validate_forgotten_users(rows, batch, plan) if is_input_configured('forgotten_users') else none %}
    {% if (forgotten_checksum and forgotten_checksum != plan.properties.get('forgotten_checksum')) or (totals.departed_count and not batch.merges) %}
        {% do plan.update(erasure_version=plan.erasure_version + 1) %}
    {% elif not plan.is_rebuild and plan.properties.checksum == totals.checksum and plan.previous.properties.batch == plan.properties.batch
        and plan.properties.forgotten_checksum == forgotten_checksum %}
        {% do plan.update(action='touch') %}
    {% endif %}
    {% set rejected_count = totals.row_count - totals.usable_count %}
    {% do plan.properties.update(checksum=totals.checksum, forgotten_checksum=forgotten_checksum, rejected_count=rejected_count) %}
    {#- A row with a future time becomes readable without any change in the input. -#}
    {% do plan.properties.update(depends_on_clock=totals.future_count > 0 and not batch.keeps_history) %}
    {% do plan.properties.update(watermark=totals.max_event_time) if not batch.keeps_history %}
    {% do plan.metrics.update(rows_read=totals.row_count, rows_rejected=rejected_count) %}
{% endmacro %}

{% macro query_batch_totals(stats, plan) %}
    {% set earlier = get_state_table(model.name) if plan.previous else '(select * from ' ~ stats ~ ' as stats where false)' %}
    {% set query %}
        select
            {%- for column in ['row_count', 'usable_count', 'unreadable_count', 'future_count', 'too_long_count', 'target_count'] %}
            sum(stats.{{ column }}) as {{ column }},
            {%- endfor %}
            sum(case when stats.user_id is not null then greatest(stats.row_count - coalesce(earlier.row_count, 0), 0) end) as added_count,
            sum(greatest(earlier.usable_count - coalesce(stats.usable_count, 0), 0)) as lost_count,
            count(case when stats.row_count is null or (stats.usable_count = 0 and earlier.usable_count > 0) then earlier.user_id end) as departed_count,
            cast(max(stats.max_event_time) as string) as max_event_time,
            cast(sum(stats.checksum) as string) as checksum
        from {{ stats }} as stats
        full join (select user_id, row_count, usable_count from {{ earlier }} as earlier where user_id is not null) as earlier
            on stats.user_id = earlier.user_id
    {% endset %}
    {% set totals = {} %}
    {% for name, value in run_query(query)[0].items() %}
        {% do totals.update({name: (value or 0) | int if name.endswith('_count') else value}) %}
    {% endfor %}
    {{ return(totals) }}
{% endmacro %}

{#- A truncated export or a lost file must not pass for users who deleted their history. -#}
{% macro validate_no_sudden_loss(rows, totals, batch, stored) %}
    {% set stored_count = query_row_count('(select 1 from ' ~ get_state_table('events') ~ ' where is_latest and user_key > 0)') %}
    {% set pairs = '(select distinct user_code, item_code from ' ~ rows ~ ' as events where reason is null and user_code is not null)' %}
    {% set has_fewer_files = (batch.input.file_count or 0) < (stored.get('file_count') or 0) %}
    {% set pair_count = query_row_count(pairs) if 2 * totals.lost_count > stored_count else stored_count %}
    {% if 2 * pair_count < stored_count %}
        {% do raise_error(
            'kindred_events now yields ' ~ pair_count ~ ' interactions, under half of the ' ~ stored_count ~ ' stored. '
            ~ 'If the input is right, run with --full-refresh.'
        ) %}
    {% elif has_fewer_files %}
        {% do raise_error(
            'kindred_events now matches ' ~ batch.input.file_count ~ ' files where it matched ' ~ stored.file_count ~ ', and ' ~ totals.lost_count
            ~ ' events would be deleted. Restore the files, or run with --full-refresh to accept that.'
        ) %}
    {% endif %}
{% endmacro %}
