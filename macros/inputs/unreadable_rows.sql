{#- Stops the run when too many new rows are unreadable. Messages give no user id, because logs outlive an erasure. -#}
{% macro validate_unreadable_share(rows, totals, batch, is_later_run) %}
    {% set unreadable_count, row_count = totals.unreadable_count, totals.row_count %}
    {% if is_later_run %}
        {% set unreadable_count, new_row_count = query_new_row_counts(rows, batch) %}
        {% set row_count = [totals.added_count, new_row_count, unreadable_count] | max %}
    {% endif %}
    {% if unreadable_count > batch.input.config.max_rejected_share * row_count and unreadable_count > (10 if is_later_run else 0) %}
        {% do raise_error(
            'kindred_events: ' ~ unreadable_count ~ ' of ' ~ row_count ~ ' new rows are unreadable, more than max_rejected_share allows.'
            ~ describe_unreadable_rows(rows, batch.input)
        ) %}
    {% endif %}
{% endmacro %}

{#- The unreadable rows that rejected_events does not list yet, and the rows above the watermark. -#}
{% macro query_new_row_counts(rows, batch) %}
    {% set columns = 'reason, user_id, item_id, event_time, rating, loaded_at' %}
    {% set query %}
        select
            (
                select coalesce(sum(greatest(new_count, 0)), 0)
                from (
                    select sum(row_count) as new_count
                    from (
                        select reason, user_id, item_id, raw_event_time, raw_rating, raw_loaded_at, 1 from {{ rows }} as events
                        {%- if 'rejected_events' in get_table_metadata() %}
                        union all
                        select {{ columns }}, -row_count from {{ get_state_table('rejected_events') }}
                        {%- endif %}
                    ) as both_versions ({{ columns }}, row_count)
                    where reason like 'unreadable%' and not {{ is_forgotten('both_versions.user_id') }}
                    group by {{ columns }}
                ) as differences
            ) as unreadable_count,
            (
                select count(*) from {{ rows }} as events
                where {{ 'loaded_at > ' ~ format_watermark(batch.watermark, batch.watermark_type) if batch.watermark else batch.merges }}
            ) as new_row_count
    {% endset %}
    {{ return(run_query(query)[0] | map('int') | list) }}
{% endmacro %}

{% macro describe_unreadable_rows(rows, input) %}
    {% set query %}
        select reason, item_id, case reason
            when 'unreadable event_time' then raw_event_time
            when 'unreadable rating' then raw_rating
            else raw_loaded_at
        end as value, row_index
        from (select *, {{ get_row_index() }} as row_index from {{ rows }} as events) as events
        where reason like 'unreadable%'
        limit 5
    {% endset %}
    {% set advice = {
        'event_time': ' A time that is not ISO or epoch needs time_format, such as "%d/%m/%Y %H:%M", and it can be at most a day ahead.',
        'rating': ' A decimal comma needs read_options: {decimal_separator: ","}, and a blank rating needs blank_rating.',
        'loaded_at': ' loaded_at must be filled, must sort (a day-first date needs time_format), and can be at most a day ahead.',
    } %}
    {% set samples, columns = [], [] %}
    {% for reason, item_id, value, row_index in run_query(query) %}
        {% set column = reason.split()[1] %}
        {% do columns.append(column) %}
        {% do samples.append(
            '\n  column `' ~ input.names[column] ~ '`, value `' ~ (value or '')[:60] ~ '`, '
            ~ ('data row ' ~ row_index ~ ', ' if row_index else '') ~ 'item ' ~ item_id[:40]
        ) %}
    {% endfor %}
    {% if 'event_time' in columns and is_calendar_number_column(input) %}
        {% do advice.update(event_time=' Every event_time has the form yyyyMMddHH or yyyyMMddHHmm: set time_format to "%Y%m%d%H" or "%Y%m%d%H%M".') %}
    {% endif %}
    {{ return(advice.items() | selectattr(0, 'in', columns) | map('last') | join ~ ' For example:' ~ samples | join) }}
{% endmacro %}

{#- A row's position among those read. Spark's rows have no order. -#}
{% macro get_row_index() %}
    {{ return(adapter.dispatch('get_row_index', 'kindred')()) }}
{% endmacro %}

{% macro default__get_row_index() %}
    {{ return('row_number() over ()') }}
{% endmacro %}

{% macro spark__get_row_index() %}
    {{ return('cast(null as int)') }}
{% endmacro %}

{#- 2026010513 is an hour in 2026, but as epoch seconds it is in 2034. -#}
{% macro is_calendar_number_column(input) %}
    {% set pattern = '^(19|20)[0-9]{2}(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])([01][0-9]|2[0-3])([0-5][0-9])?$' %}
    {% set other_value %}
        select 1 from (select {{ parse_column(input, 'event_time', 'id') }} as value from {{ input.rows }} as input_rows) as times
        where not {{ regexp_like('value', pattern) }}
        limit 1
    {% endset %}
    {{ return(input.type_categories.get('event_time') in ['whole', 'fraction', 'text'] and not input.config.time_format and not run_query(other_value)) }}
{% endmacro %}
