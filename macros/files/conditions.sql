{#- The entries of `names` that the input reads: its configured columns, and those that its `where` mentions. -#}
{% macro get_used_columns(config, names) %}
    {% set used = get_condition_columns(config, names) %}
    {% for name in config.columns.values() %}
        {% do used.append(find_column(name, names) or find_column((name | string).split('.')[0], names)) %}
    {% endfor %}
    {{ return(names | select('in', used) | list) }}
{% endmacro %}

{% macro get_condition_columns(config, names) %}
    {% set mentioned = [] %}
    {% for name in names if config.where and modules.re.search('(?i)(?<!\\w)' ~ modules.re.escape(name) ~ '(?!\\w)', config.where) %}
        {% do mentioned.append(name) %}
    {% endfor %}
    {{ return(mentioned) }}
{% endmacro %}

{#- The select list that an input's `where` sees. A column that only other files have is null. -#}
{% macro select_condition_columns(config, input, source, formats) -%}
    {%- set names, casts = (source.types or {}) | list, [] -%}
    {%- for name in get_condition_columns(config, names) if source.is_text and source.types[name] == 'VARCHAR' -%}
        {%- do casts.append(cast_condition_column(config, input, source, name, formats) ~ ' as ' ~ quote_identifier(name)) -%}
    {%- endfor -%}
    *{{ ' replace (' ~ casts | join(', ') ~ ')' if casts }}
    {%- for name in get_condition_columns(config, input.sources | selectattr('types') | map(attribute='types') | map('list') | sum(start=[]) | unique)
        if name | lower not in names | map('lower') %}, null as {{ quote_identifier(name) }}
    {%- endfor -%}
{%- endmacro %}

{#-
    A text file is read as text, yet `Quantity > 0` must work. A column is a number where the condition compares it
    with one, stays text where it is matched against text, and otherwise has the type that its first values fit.
-#}
{% macro cast_condition_column(config, input, source, name, formats) %}
    {% set column = quote_identifier(name) %}
    {% set operand = '(?i)(?<!\\w)' ~ modules.re.escape(name) ~ '"?\\s*(not\\s+)?' %}
    {% if modules.re.search(operand ~ "(=|<>|!=|i?like|in\\s*\\(|,|\\|\\|)\\s*'", config.where) %}
        {{ return(column) }}
    {% endif %}
    {% set values = '(select ' ~ column ~ ' as value from ' ~ source.sql ~ ' as input)' %}
    {% set number_format = infer_number_format(config, name, values, formats.get('decimal_separator')) %}
    {% set is_time_column = name in [input.names.get('event_time'), input.names.get('loaded_at')] %}
    {% set time_format = formats.time if is_time_column else infer_time_format(config, name, values, formats.time.date_order, is_condition_column=true) %}
    {% set casts = {
        'number': 'coalesce(try_cast(' ~ normalize_number_text(column, number_format) ~ ' as decimal(38, 10)), try_cast('
            ~ parse_typeset_number(column, number_format) ~ ' as decimal(38, 10)))',
        'boolean': 'case when ' ~ regexp_like(column, '^(?i)\\s*(true|false|t|f|yes|no)\\s*$') ~ ' then ' ~ parse_boolean(column) ~ ' end',
        'timestamp': parse_timestamp_as(column, 'text', time_format, name != input.names.get('event_time')),
    } %}
    {% if modules.re.search(operand ~ '([<>=!]+|between|in\\s*\\()\\s*[-+]?\\.?[0-9]', config.where) %}
        {% set type = 'number' %}
    {% elif name == input.names.get('event_time') and config.get('time_format') %}
        {% set type = 'timestamp' %}
    {% else %}
        {% set query %}
            select case
                when count(*) = 0 then 'empty'
                {%- for type, expression in casts.items() %}
                when count({{ expression }}) {{ '= count(*)' if type != 'number' else "= count(*) and not bool_or(regexp_matches(" ~ column ~ ", '^0[0-9]'))" }} then '{{ type }}'
                {%- endfor %}
                {{ "when true then 'ambiguous'" if time_format.error }}
            end
            from (select value as {{ column }} from {{ values }} where trim(value) <> '' limit 20000)
        {% endset %}
        {% set type = query_scalar(query) %}
    {% endif %}
    {% do raise_error(number_format.error) if type == 'number' and number_format.error %}
    {% do raise_error(time_format.error) if type == 'ambiguous' %}
    {{ return('null' if type == 'empty' else casts.get(type, column)) }}
{% endmacro %}
