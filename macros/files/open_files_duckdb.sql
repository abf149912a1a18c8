{#- The sources of a file input (see resolve_columns), and all its files. -#}
{% macro default__open_files(config, location, skipped_signatures) %}
    {% set cache = kindred.get_run_cache('file_sources') %}
    {% set key = local_md5([config, location, skipped_signatures] | string) %}
    {% if key not in cache %}
        {% do cache.update({key: kindred.open_duckdb_files(config, location, dict.fromkeys(skipped_signatures))}) %}
    {% endif %}
    {{ return(cache[key]) }}
{% endmacro %}

{% macro open_duckdb_files(config, location, skipped_signatures) %}
    {% if config.read_options.get('ignore_errors') %}
        {% do raise_error(config.label ~ '.read_options.ignore_errors would drop rows without counting them. Remove it.') %}
    {% endif %}
    {% set files = drop_empty_files(config.label, list_files(config.label, location)) %}
    {% set formats = {'parquet': 'parquet', 'pq': 'parquet', 'json': 'json', 'jsonl': 'json', 'ndjson': 'json', 'zip': 'zip'} %}
    {% set groups = {} %}
    {% for file in files %}
        {% set extension = modules.re.sub('\\.(gz|zst)$', '', file.path | lower).rsplit('.', 1)[-1] %}
        {% set format = 'workbook' if extension in ['xlsx', 'xlsm', 'xlsb', 'xls', 'ods'] else formats.get(extension, 'csv') %}
        {% do groups.setdefault((format, file.partition_keys | join('/')), []).append(dict(file, is_skipped=file.signature in skipped_signatures)) %}
    {% endfor %}

    {% set sources = [] %}
    {% for (format, _), group in groups.items() %}
        {% set changed_files = group | rejectattr('is_skipped') | list %}
        {% if format == 'zip' %}
            {% do raise_error(config.label ~ ' cannot read .zip files. Extract ' ~ group[0].path ~ '.') %}
        {% elif format == 'parquet' %}
            {% do sources.extend(open_parquet_files(config, group)) %}
        {% elif changed_files %}
            {% do sources.extend(open_json_files(config, changed_files) if format == 'json' else open_csv_files(config, changed_files, format == 'workbook')) %}
        {% endif %}
    {% endfor %}
    {% set has_text_files = groups | map('first') | reject('eq', 'parquet') | list %}
    {% do sources.append(build_empty_text_source(config)) if has_text_files and not sources | selectattr('is_text') | list %}
    {{ return([sources, files]) }}
{% endmacro %}

{#- Stands for text files that have not changed, without opening them. -#}
{% macro build_empty_text_source(config) %}
    {% set names = [] %}
    {% for index in range(config.columns.values() | select('integer') | max | default(0)) %}
        {% do names.append('column' ~ index) %}
    {% endfor %}
    {% set names = (names + config.columns.values() | select('string') | list) | unique | list %}
    {% set sql -%}
        (select {% for name in names %}cast(null as varchar) as {{ quote_identifier(name) }}{{ ', ' if not loop.last }}{% endfor %})
    {%- endset %}
    {{ return({'sql': sql, 'types': dict.fromkeys(names, 'VARCHAR'), 'is_text': true, 'is_empty': true}) }}
{% endmacro %}

{#- One source per schema: read together, one file's float column would round another's integer ids. -#}
{% macro open_parquet_files(config, files) %}
    {% set schemas, groups, sources = {}, {}, [] %}
    {% if files | length > 1 %}
        {% set query %}
            select file_name, md5(string_agg(concat_ws(' ', name, duckdb_type, num_children), ',' order by column_id) filter (column_id > 0))
            from {{ format_reader_call('parquet_schema', files) }}
            group by file_name
        {% endset %}
        {% for path, schema in query_files(config.label, query) %}
            {% do schemas.update({path: schema}) %}
        {% endfor %}
    {% endif %}
    {% for file in files %}
        {% do groups.setdefault(schemas.get(file.path), []).append(file) %}
    {% endfor %}
    {% for group in groups.values() %}
        {% set changed_files = group | rejectattr('is_skipped') | list %}
        {% set sql = format_reader_call('read_parquet', changed_files or group[:1], config.read_options) %}
        {% do sources.append({'sql': sql, 'types': describe_files(config.label, sql), 'path': group[0].path, 'is_empty': not changed_files}) %}
    {% endfor %}
    {{ return(sources) }}
{% endmacro %}
