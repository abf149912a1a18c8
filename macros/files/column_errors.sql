{% macro raise_missing_column(config, key, names, path=none, advice='') %}
    {% set name = config.columns[key] %}
    {% set message = config.label ~ (' (' ~ path ~ ')' if path else '') ~ ' has no column `' ~ name ~ '`. ' %}
    {% if name is string and normalize_column_names(names).count(normalize_column_names([name])[0]) > 1 %}
        {% do raise_error(message ~ 'Several columns differ from it only in case or spacing. Set `' ~ key ~ '` to the exact name of one.') %}
    {% elif name is string and '.' in name and find_column(name.split('.')[0], names) %}
        {% do raise_error(message ~ '`' ~ name.split('.')[0] ~ '` is a list, or is not a struct with that field. Unnest a list in a model first.') %}
    {% endif %}
    {% set listing = 'Its columns: ' ~ (names | join(', '))[:600] ~ '. Set `' ~ key ~ '` to one of them.' if names else 'Set `' ~ key ~ '` to the name of a column.' %}
    {% do raise_error(message ~ listing ~ advice) %}
{% endmacro %}

{% macro raise_nested_id(config, key) %}
    {% do raise_error(
        config.label ~ '.' ~ key ~ ': the column `' ~ config.columns[key] ~ '` is a list or struct, and cannot be an id. '
        ~ 'Name a struct field as `column.field`, or unnest a list in a model.'
    ) %}
{% endmacro %}

{% macro check_id_type(config, key, column, source) %}
    {% do raise_nested_id(config, key) if column.type_category == 'nested' %}
    {% set mantissa_bits = {'double': 53, 'float': 24}.get(column.type | lower) %}
    {% if mantissa_bits and not source.is_empty %}
        {% set query %}
            select 1 from {{ source.sql }} as input
            where abs({{ column.sql }}) > {{ format_double(2 ** mantissa_bits) }} and {{ is_finite(column.sql) }}
            limit 1
        {% endset %}
        {% if run_query(query) %}
            {% do raise_error(
                config.label ~ '.' ~ key ~ ': the column `' ~ column.name ~ '`' ~ (' of ' ~ source.path if source.path else '') ~ ' is a ' ~ column.type | lower
                ~ ' with values above 2^' ~ mantissa_bits ~ ', where distinct ids round to the same number. Export it as integers or text.'
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}

{% macro raise_null_marker_label(config, path, marker) %}
    {% do raise_error(
        config.label ~ ': the column `' ~ config.columns.label ~ '` of ' ~ path ~ ' has the label `' ~ marker ~ '`, which may mean a missing value. '
        ~ 'Set null_values: [] if it is a label, or null_values: [' ~ tojson(marker) ~ '] if it is missing.'
    ) %}
{% endmacro %}
