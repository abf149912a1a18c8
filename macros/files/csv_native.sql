{#- A `from` clause over read_csv, or none if DuckDB cannot read every line of `files` under `layout`. -#}
{% macro read_csv_natively(config, files, layout) %}
    {% set given = config.read_options %}
    {#- With quoting off, a stray quote in a tab-separated file cannot merge lines. Whole quoted cells are unquoted below. -#}
    {% set is_tsv = layout.delimiter == '\t' and 'quote' not in given %}
    {% set quote = '' if is_tsv else given.get('quote', '"') %}
    {% set options = {
        'auto_detect': false, 'header': layout.has_header, 'skip': layout.skip, 'delim': layout.delimiter, 'quote': quote, 'escape': quote,
        'columns': dict.fromkeys(layout.names, 'VARCHAR'), 'hive_types_autocast': false,
    } %}
    {% for key, value in given.items() if key not in options and key not in [
        'sep', 'delimiter', 'separator', 'names', 'column_names', 'types', 'dtypes', 'column_types', 'all_varchar',
        'decimal_separator', 'thousands', 'strict_mode', 'union_by_name', 'null_padding', 'sheet',
    ] %}
        {% do options.update({key: value}) %}
    {% endfor %}
    {% set attempts = [{'escape': given.escape}] if 'escape' in given else [{}] if is_tsv else [{}, {'escape': '\\'}] %}
    {% do attempts.insert(1 if layout.has_header else 0, dict(attempts[0], null_padding=true)) if layout.min_width < layout.names | length %}
    {% do attempts.append(dict(attempts[0], max_line_size=50000000, buffer_size=100000000)) if 'text' in config.columns %}

    {% for attempt in attempts %}
        {% set options = dict(options, **attempt) %}
        {% set statistics = scan_csv(config, files, layout, options) %}
        {% if statistics and not statistics.irregular_count %}
            {{ return(select_csv_columns(config, files, layout, options, statistics, is_tsv)) }}
        {% elif statistics and not options.null_padding %}
            {% break %}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{#- The columns with null markers, padding and quotes resolved. None if one column has both quoted and unquoted markers. -#}
{% macro select_csv_columns(config, files, layout, options, statistics, is_tsv) %}
    {#- The filter on blank rows reads every column, so every column must be valid text. -#}
    {% if statistics.blank_count and not try_csv_query(config, 'select to_json(list_value(*columns(*))) from (select count(columns(*)) from ', files, options, ')') %}
        {{ return(none) }}
    {% endif %}
    {% set sql, replacements = format_reader_call('read_csv', files, options), [] %}
    {% for name in layout.used_columns %}
        {% set column = quote_identifier(name) %}
        {% set marker_count = statistics.marker_counts[layout.id_columns.index(name)] if name in layout.id_columns else 0 %}
        {% set unquoted_count = count_unquoted_markers(config, files, layout, options, name) if marker_count else 0 %}
        {% if unquoted_count and unquoted_count != marker_count %}
            {{ return(none) }}
        {% elif unquoted_count and name == layout.label_column %}
            {% do raise_null_marker_label(config, *run_query('select filename, trim(' ~ column ~ ') from ' ~ sql ~ ' where ' ~ is_null_marker(name, layout) ~ ' limit 1')[0]) %}
        {% endif %}
        {% set value = "nullif(ltrim(" ~ column ~ "), '')" if layout.is_padded else column %}
        {% if is_tsv and statistics.quoted_count %}
            {% set value = 'case when ' ~ regexp_like(value, '^"([^"]|"")*"$') ~ ' then nullif(replace(' ~ value ~ "[2:-2], '\"\"', '\"'), '') else " ~ value ~ ' end' %}
        {% endif %}
        {% set value = 'case when ' ~ is_null_marker(name, layout) ~ ' then null else ' ~ value ~ ' end' if unquoted_count else value %}
        {% do replacements.append(value ~ ' as ' ~ column) if value != column %}
    {% endfor %}
    {% set cleaned -%}
        (
            select *{{ ' replace (' ~ replacements | join(', ') ~ ')' if replacements }} from {{ sql }}
            {%- if statistics.blank_count %}
            where trim(concat({% for name in layout.names %}{{ quote_identifier(name) }}, {% endfor %}''), ' ' || chr(9)) <> ''
            {%- endif %}
        )
    {%- endset %}
    {{ return(cleaned if replacements or statistics.blank_count else sql) }}
{% endmacro %}
