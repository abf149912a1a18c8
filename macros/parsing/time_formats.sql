{#-
    {patterns, date_order, error} for the dates in the subquery `values` that are neither ISO nor epoch.
    The whole column is scanned only if its first values have such a date.
-#}
{% macro infer_time_format(config, name, values, known_order, is_condition_column=false) %}
    {% set is_date = regexp_like('value', '^\\s*([0-9]{1,2}[-/. ]+([0-9]{1,2}|[A-Za-z]{3,9})[-/. ]+[0-9]{2}|[0-9]{4}[/.][0-9]{1,2}[/.][0-9]|[A-Za-z]{3,9} [0-9]{1,2},? [0-9]{4})') %}
    {% set format = {'patterns': [], 'date_order': known_order} %}
    {% if not run_query('select 1 from (select value from ' ~ values ~ ' as all_values limit 20000) as first_values where ' ~ is_date ~ ' limit 1') %}
        {{ return(format) }}
    {% endif %}
    {% set dates = '(select trim(value) as value, count(*) as row_count from ' ~ values ~ ' as all_values where ' ~ is_date ~ ' group by 1) as dates' %}
    {% set shape = regexp_replace_all(regexp_replace_all(regexp_replace_all('value', '[0-9]{1,2}', '9'), '[A-Za-z]{4,}', 'word'), '[A-Za-z]', 'a') %}
    {% set examples = run_query("select concat('`', min(value), '`') from " ~ dates ~ ' group by ' ~ shape ~ ' order by sum(row_count) desc, 1 limit 6').columns[0].values() %}

    {% set patterns = {'day_first': [], 'month_first': [], 'year_first': []} %}
    {% for order in patterns %}
        {% for example in examples %}
            {% set pattern = build_time_pattern(example[1:-1], order) %}
            {% do patterns[order].append(pattern) if pattern and pattern not in patterns[order] %}
        {% endfor %}
    {% endfor %}
    {% set query %}
        select
            {%- for order in patterns %}
            coalesce(sum(case when {{ order }} is not null then row_count end), 0) as {{ order }},
            {%- endfor %}
            coalesce(sum(case when coalesce({{ patterns | join(', ') }}) is not null then row_count end), 0) as readable_count,
            count(case when least({{ patterns | join(', ') }}) <> greatest({{ patterns | join(', ') }}) then 1 end) as ambiguous_count
        from (
            select
                row_count
                {%- for order in patterns %},
                coalesce({% for pattern in patterns[order] %}{{ parse_timestamp('value', 'text', pattern) }}, {% endfor %}cast(null as timestamp)) as {{ order }}
                {%- endfor %}
            from {{ dates }}
        ) as readings
    {% endset %}
    {% set counts = run_query(query)[0] %}
    {% set fitting, nearly_fitting, possible = [], [], [] %}
    {% for order in patterns if counts[order] %}
        {% do possible.append(order) %}
        {% do fitting.append(order) if counts[order] == counts.readable_count %}
    {% endfor %}
    {#- With no exact fit, one order may still fit all but a few mistyped dates. -#}
    {% for order in possible if not fitting and 100 * counts[order] >= 99 * counts.readable_count %}
        {% do nearly_fitting.append(order) %}
    {% endfor %}
    {% set fitting = nearly_fitting if nearly_fitting | length == 1 else fitting %}
    {% set order = known_order if known_order in fitting else fitting[0] if fitting | length == 1 or (fitting and not counts.ambiguous_count) else none %}
    {% if not possible %}
        {{ return(format) }}
    {% elif order and not (known_order and order != known_order and patterns[known_order]) %}
        {{ return({'patterns': patterns[order], 'date_order': known_order or (order if fitting | length == 1 else none)}) }}
    {% elif known_order and 2 * counts[known_order] > counts.readable_count %}
        {#- The remaining values become rejected rows. -#}
        {{ return(dict(format, patterns=patterns[known_order])) }}
    {% elif not is_condition_column and not exceeds_rejected_share(config, counts.readable_count, query_scalar('select count(value) from ' ~ values ~ ' as all_values')) %}
        {{ return(format) }}
    {% endif %}
    {% set choices = [] %}
    {% for order in (possible + [known_order]) | select | unique if patterns[order] %}
        {% do choices.append(tojson(patterns[order][0]) ~ ' (' ~ order | replace('_', ' ') ~ ')') %}
    {% endfor %}
    {% set cause = 'do not fit the ' ~ known_order | replace('_', '-') ~ ' order of earlier batches' if known_order
        else 'fit more than one date order' if fitting else 'mix date orders' %}
    {% set has_setting = 'time_format' in config and not is_condition_column and not (known_order and 'loaded_at' in config.columns) %}
    {% set advice = 'Set time_format to ' ~ choices | join(' or ') ~ '.' if has_setting
        else 'Write them as ISO dates' ~ (', or parse them with strptime() in `where`.' if is_condition_column else '.') %}
    {{ return(dict(format, error=config.label ~ ': the dates in the column `' ~ name ~ '`, such as ' ~ examples[0] ~ ', ' ~ cause ~ '. ' ~ advice)) }}
{% endmacro %}

{#- The strftime pattern that reads `example` in the date order `order`. None if there is none. -#}
{% macro build_time_pattern(example, order) %}
    {% set match = modules.re.fullmatch(
        '([0-9]{1,4}|[A-Za-z]+)([-/. ]+)([0-9]{1,2}|[A-Za-z]+)([-/., ]+)([0-9]{1,4})(?:(,? +|T)[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?( ?[AaPp][Mm])?)?', example
    ) %}
    {% if not match %}
        {{ return(none) }}
    {% endif %}
    {% set codes = [] %}
    {% for field in {'day_first': 'dmy', 'month_first': 'mdy', 'year_first': 'ymd'}[order] %}
        {% set text = match[loop.index0 * 2 + 1] %}
        {% do codes.append(
            (('%b' if text | length == 3 else '%B') if field == 'm' else none) if text.isalpha()
            else {2: '%y', 4: '%Y'}.get(text | length) if field == 'y'
            else '%' ~ field if text | length <= 2 else none
        ) %}
    {% endfor %}
    {% set time = match[6] ~ ('%I' if match[8] else '%H') ~ ':%M' ~ (':%S' if match[7] else '') ~ (match[8][:-2] ~ '%p' if match[8] else '') if match[6] else '' %}
    {{ return(none if none in codes else codes[0] ~ match[2] ~ codes[1] ~ match[4] ~ codes[2] ~ time) }}
{% endmacro %}
