{% macro is_file_plugin_loaded() %}
    {% set cache = get_run_cache('file_plugin') %}
    {% do cache.update({'is_loaded': get_udf_unavailable_reason() is none}) if not cache %}
    {{ return(cache.is_loaded) }}
{% endmacro %}

{% macro require_file_plugin(label, reason) %}
    {% if not is_file_plugin_loaded() %}
        {% do raise_error(label ~ ': ' ~ reason ~ ' Reading it needs the plugin kindred_udfs.duckdb_plugin in the profile, or a clean UTF-8 CSV or Parquet copy.') %}
    {% endif %}
{% endmacro %}

{#- Calls a function of kindred_udfs.files. Returns {result} or {error}. -#}
{% macro call_file_plugin(function, arguments) %}
    {{ return(fromjson(query_scalar('select kindred_files(' ~ quote_string(function) ~ ', ' ~ quote_string(tojson(arguments)) ~ ')'))) }}
{% endmacro %}

{% macro get_plugin_result(label, response) %}
    {% do raise_error(label ~ ': ' ~ response.error) if response.error %}
    {{ return(response.result) }}
{% endmacro %}

{#- The rows of a query on files. Jinja cannot catch errors, so the plugin runs it, and strips file content from them. -#}
{% macro query_files(label, query) %}
    {{ return(get_plugin_result(label, call_file_plugin('run_query', {'sql': query})) if is_file_plugin_loaded() else run_query(query).rows) }}
{% endmacro %}

{% macro describe_files(label, sql) %}
    {% set types = {} %}
    {% for row in query_files(label, 'describe select * from ' ~ sql) %}
        {% do types.update({row[0]: row[1]}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}

{#- A call of a table function such as read_csv. DuckDB takes each path for a glob, so wildcards are escaped. -#}
{% macro format_reader_call(reader, files, options={}) -%}
    {{ reader }}([
        {%- for file in files %}'{{ (file.path if '://' in file.path else modules.re.sub('[*?[]', '[\\g<0>]', file.path)) | replace("'", "''") }}'{{ ', ' if not loop.last }}{% endfor -%}
    ]{% for key, value in options.items() %}, {{ quote_identifier(key) }} = {{ format_duckdb_value(value) }}{% endfor %})
{%- endmacro %}

{% macro format_duckdb_value(value) -%}
    {%- if value is string -%}
        {{ quote_string(value) }}
    {%- elif value is mapping -%}
        { {%- for key, entry in value.items() %}{{ quote_string(key) }}: {{ format_duckdb_value(entry) }}{{ ', ' if not loop.last }}{% endfor -%} }
    {%- elif value is iterable -%}
        [{% for entry in value %}{{ format_duckdb_value(entry) }}{{ ', ' if not loop.last }}{% endfor %}]
    {%- else -%}
        {{ value }}
    {%- endif -%}
{%- endmacro %}
