{#- One pass over the used columns, which proves that they parse. None if they do not. -#}
{% macro scan_csv(config, files, layout, options) %}
    {% set columns = [] %}
    {% for name in layout.used_columns %}
        {% do columns.append(quote_identifier(name)) %}
    {% endfor %}
    {% set first_column, first_name = columns[0], quote_string(layout.used_columns[0]) %}
    {% set aggregates %}
        {
            'value_count': count({{ columns | join(') + count(') }}),
            'blank_count': count(*) filter (coalesce({{ columns | join(', ') }}, '') < '!'),
            'quoted_count': {% if options.quote %}0{% else %}count(*) filter (starts_with({{ columns | join(", '\"') or starts_with(") }}, '"')){% endif %},
            'header_count': {% if layout.skip or layout.drops_repeated_header %}count(*) filter (case when contains({{ first_column }}, {{ first_name }}) then trim({{ first_column }}, ' "') = {{ first_name }} end){% else %}0{% endif %},
            'marker_counts': [{% for name in layout.id_columns %}count(*) filter ({{ is_null_marker(name, layout) }}), {% endfor %}0],
            {#- A second header with the columns in another order, or a padded row that lacks a required cell. #}
            'irregular_count': count(*) filter (
                {%- if layout.has_header and columns | length > 1 %}
                {{ first_column }} in {{ format_duckdb_value(layout.names | reject('eq', layout.used_columns[0]) | list) }} or
                {%- endif %}
                {{ quote_identifier(layout.names[layout.min_width - 1]) ~ ' is null' if options.null_padding and layout.min_width > 1 else 'false' }}
            )
        }
    {% endset %}
    {#- The header is scanned as a row: DuckDB skips a header unchecked, and a stray quote in it would hide lines. -#}
    {% set statistics = try_csv_query(config, 'select to_json(' ~ aggregates ~ ') from ', files, dict(options, header=false)) %}
    {#- DuckDB skips too much, without an error, where the titles have mixed line ends. -#}
    {% set lacks_header = statistics and layout.skip and statistics.header_count < files | length %}
    {% set repeats_header = statistics and layout.drops_repeated_header and statistics.header_count > files | length %}
    {% do statistics.update({'irregular_count': 1}) if (lacks_header or repeats_header) and is_file_plugin_loaded() %}
    {{ return(statistics) }}
{% endmacro %}

{% macro is_null_marker(name, layout) -%}
    {%- set column = quote_identifier(name) -%}
    {%- if layout.null_values -%}
        {#- The range test excludes most ids faster than the list does. -#}
        {%- set may_match = 'true' if layout.null_values | select('ge', '0') | select('lt', ':') | list else column ~ " >= ':' or " ~ column ~ " < '0'" -%}
        case when {{ may_match }} then {{ 'ltrim(' ~ column ~ ')' if layout.is_padded else column }} in ({{ format_duckdb_value(layout.null_values)[1:-1] }}) end
    {%- else -%}
        false
    {%- endif -%}
{%- endmacro %}

{#- DuckDB tells quoted from unquoted cells only through nullstr, which applies to every column, so this is a pass of its own. -#}
{% macro count_unquoted_markers(config, files, layout, options, name) %}
    {% set markers = layout.null_values | list %}
    {% for marker in layout.null_values if layout.is_padded %}
        {% do markers.append(' ' ~ marker) %}
    {% endfor %}
    {% set query = 'select to_json([count(*) filter (' ~ quote_identifier(name) ~ ' is null)]) from ' %}
    {{ return((try_csv_query(config, query, files, dict(options, nullstr=markers, allow_quoted_nulls=false)) or [-1])[0]) }}
{% endmacro %}

{#- The JSON value that `prefix read_csv(...) suffix` selects, or none if a line does not parse. -#}
{% macro try_csv_query(config, prefix, files, options, suffix='') %}
    {% if is_file_plugin_loaded() %}
        {% set response = call_file_plugin('run_query', {'sql': prefix ~ format_reader_call('read_csv', files, options) ~ suffix}) %}
        {{ return(none if response.is_parse_error else fromjson((get_plugin_result(config.label, response) or [['null']])[0][0])) }}
    {% endif %}
    {% if has_mixed_line_ends(files) %}
        {{ return(none) }}
    {% endif %}
    {#- Without the plugin, errors can only be collected in DuckDB's temporary rejects tables. -#}
    {% set rejects = {'store_rejects': true, 'rejects_limit': 1, 'rejects_table': 'kindred_rejects', 'rejects_scan': 'kindred_reject_scans'} %}
    {% set rows = run_query(prefix ~ format_reader_call('read_csv', files, dict(options, **rejects)) ~ suffix) %}
    {% set reject_count = query_scalar('select count(*) from kindred_rejects') %}
    {% do run_statement('drop table temp.kindred_rejects; drop table temp.kindred_reject_scans') %}
    {{ return(none if reject_count or not rows else fromjson(rows[0][0])) }}
{% endmacro %}

{#- DuckDB fails on these even when it collects errors. Large and compressed files are not checked. -#}
{% macro has_mixed_line_ends(files) %}
    {% set query %}
        select count(*)
        from (
            select regexp_replace(decode(content, 'replace'), '"[^"]*"', '_', 'g') as text
            from {{ format_reader_call('read_blob', files) }}
            where not regexp_matches(lower(filename), '\.(gz|zst)$')
        )
        where contains(text, chr(13)) and not contains(text, chr(0)) and contains(text, chr(10)) and regexp_matches(text, '[^\r]\n|\r[^\n]')
    {% endset %}
    {{ return(files | map(attribute='size') | max < 20000000 and query_scalar(query) > 0) }}
{% endmacro %}
