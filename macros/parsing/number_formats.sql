{#- How the input's text columns spell numbers and times, and the part of that to store for later batches. -#}
{% macro infer_formats(config, input, stored_options) %}
    {% set formats = {'numbers': {}, 'decimal_separator': config.read_options.get('decimal_separator') or stored_options.get('decimal_separator')} %}
    {% for key in ['rating', 'trust', 'value', 'boost'] %}
        {% set values = select_text_values(input, [key]) %}
        {% if values %}
            {% set format = infer_number_format(config, input.names[key], values, formats.decimal_separator) %}
            {% do formats.numbers.update({key: format}) %}
            {% do formats.update({'decimal_separator': format.decimal_separator}) if format.is_inferred and not formats.decimal_separator %}
        {% endif %}
    {% endfor %}
    {% set name = input.names.get('event_time') or input.names.get('loaded_at') %}
    {% set values = none if config.get('time_format') else select_text_values(input, ['event_time', 'loaded_at']) %}
    {% do formats.update({'time': infer_time_format(config, name, values, stored_options.get('date_order')) if values else {
        'configured': config.get('time_format'), 'patterns': [config.get('time_format')] | select | list, 'date_order': stored_options.get('date_order'),
    }}) %}
    {% set parse_options = {'decimal_separator': formats.decimal_separator, 'date_order': formats.time.date_order} %}
    {{ return([formats, dict(parse_options.items() | selectattr(1))]) }}
{% endmacro %}

{#- A subquery with the text columns among `keys` as `value`. None if there is nothing to inspect. -#}
{% macro select_text_values(input, keys) %}
    {#- Old partitions must stay unopened. A loaded_at that has to be parsed first cannot filter them. -#}
    {% set is_scoped = input.scope and input.scope.get('lower_bound') and not is_compared_after_parsing(input, input.scope) %}
    {% set selects = [] %}
    {% for source in input.sources if source.types and not source.is_empty %}
        {% for key in keys if input.type_categories.get(key) == 'text' %}
            {% set query %}
                select value
                from (
                    select cast({{ source.expressions[key] }} as string) as value{{ ', ' ~ source.expressions.loaded_at ~ ' as loaded_at' if is_scoped }}
                    from {{ source.sql }} as input
                ) as input_rows
                where {{ is_at_or_above_lower_bound(input, input.scope) if is_scoped else 'true' }}
            {% endset %}
            {% do selects.append(query) %}
        {% endfor %}
    {% endfor %}
    {{ return('(' ~ selects | join(' union all ') ~ ')' if selects else none) }}
{% endmacro %}

{#-
    {decimal_separator, has_thousands, is_inferred, error} for the subquery `values`. The whole column is scanned
    only if its first values have a comma or a digit group, so plain numbers cost one short read.
-#}
{% macro infer_number_format(config, name, values, known_separator) %}
    {% set configured, thousands = config.read_options.get('decimal_separator'), config.read_options.get('thousands') %}
    {% set configured = configured or {',': '.', '.': ','}.get(thousands) %}
    {% set patterns = {
        'point': '^\\s*[-+]?([0-9]*|[1-9][0-9]{0,2}([, \u00a0\u202f][0-9]{3})+)\\.[0-9]+\\s*$|^\\s*[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+\\s*$',
        'comma': '^\\s*[-+]?([0-9]*|[1-9][0-9]{0,2}([. \u00a0\u202f][0-9]{3})+),[0-9]+\\s*$|^\\s*[-+]?[1-9][0-9]{0,2}(\\.[0-9]{3})+\\s*$',
        'grouped': '^\\s*[-+]?[1-9][0-9]{0,2}[., \u00a0\u202f][0-9]{3}([^0-9]|$)',
    } %}
    {% set query %}
        select
            count(case when is_point and not is_comma then 1 end) as point_count,
            count(case when is_comma and not is_point then 1 end) as comma_count,
            count(value) as value_count,
            count(case when is_grouped then 1 end) as grouped_count,
            min(case when is_point and is_comma and contains(value, ',') then concat('`', value, '`') end) as ambiguous_value,
            count(case when is_point and is_comma then 1 end) as ambiguous_count,
            count(case when contains(value, ',') or (is_grouped and not is_point) then 1 end) as unusual_count
        from (
            select value{% for key, pattern in patterns.items() %}, {{ regexp_like('value', pattern) }} as is_{{ key }}{% endfor %}
            from
    {% endset %}
    {% set counts = run_query(query ~ '(select value from ' ~ values ~ ' as all_values limit 20000) as first_values) as matches')[0] %}
    {% set counts = run_query(query ~ values ~ ' as all_values) as matches')[0] if counts.unusual_count else counts %}
    {% set inferred = ',' if counts.comma_count > counts.point_count else '.' if counts.point_count else none %}
    {#- A batch that only the other separator can read is not ambiguous. -#}
    {% set contradicts = known_separator and inferred and not counts.ambiguous_count and not (counts.point_count and counts.comma_count) %}
    {% set separator = configured or (inferred if contradicts else known_separator) or inferred %}
    {% set is_ambiguous = not separator and counts.ambiguous_value %}
    {{ return({
        'decimal_separator': separator or '.',
        'has_thousands': not is_ambiguous and counts.grouped_count > 0 and (counts.unusual_count > 0 or separator == ','),
        'is_inferred': inferred is not none,
        'error': config.label ~ ': in the column `' ~ name ~ '`, the comma in ' ~ counts.ambiguous_value ~ ' may be a decimal or a thousands separator. '
            ~ 'Set read_options: {decimal_separator: ","} or {decimal_separator: "."}.'
            if is_ambiguous and exceeds_rejected_share(config, counts.ambiguous_count, counts.value_count) else none,
    }) }}
{% endmacro %}

{#- A few odd values among the events are rejected rows, and no reason to stop. -#}
{% macro exceeds_rejected_share(config, odd_count, value_count) %}
    {{ return(odd_count | int > config.get('max_rejected_share', 0) * value_count | int) }}
{% endmacro %}
