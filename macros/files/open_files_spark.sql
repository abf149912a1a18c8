{#- Spark reads Parquet, as one source per schema and partitioning. It has no per-file state, so the file list is none. -#}
{% macro spark__open_files(config, location, skipped_signatures) %}
    {% set text_extension = '(?i)\\.(csv|tsv|txt|dat|jsonl?|ndjson|xls[xmb]?|ods|zip)(\\.gz|\\.zst)?$' %}
    {% set files = [{'path': location}] if modules.re.search(text_extension, location) else kindred.list_files(config.label, location) %}
    {% set groups = {} %}
    {% for file in files %}
        {% if modules.re.search(text_extension, file.path) %}
            {% do kindred.raise_error(config.label ~ ': on Spark, files must be Parquet. Convert ' ~ file.path ~ ', or name a table.') %}
        {% endif %}
        {% do groups.setdefault(file.partition_keys | join('/'), []).append(file) %}
    {% endfor %}

    {% set schema_groups, sources = {}, [] %}
    {% for partitioning, group in groups.items() %}
        {% for schema in kindred.get_spark_schemas(group) %}
            {#- Hadoop drops a path with an escaped character from a {list}, so each such file is read alone. -#}
            {% set file = group[loop.index0] %}
            {% set own_group = file.path if modules.re.search('[\\\\{},*?[\\]]', file.path) else '' %}
            {% do schema_groups.setdefault((partitioning, schema, own_group), []).append(file) %}
        {% endfor %}
    {% endfor %}
    {% for group in schema_groups.values() %}
        {% set is_regular = schema_groups | length == 1 and kindred.is_spark_table_layout(location, files) %}
        {% set path = location if is_regular else kindred.format_spark_glob(group) %}
        {% set sql, setup_statements = 'parquet.' ~ kindred.quote_identifier(path), [] %}
        {% if config.read_options %}
            {#- Only a view can carry reader options. -#}
            {% set sql = 'kindred_files_' ~ local_md5(path ~ tojson(config.read_options)) %}
            {% do setup_statements.append(kindred.format_spark_view(sql, path, config.read_options)) %}
            {% do kindred.run_once_per_session(setup_statements) %}
        {% endif %}
        {% set types = kindred.get_column_types(sql) %}
        {% set partition_keys = [] if is_regular else group[0].partition_keys | reject('in', types) | list %}
        {% do sources.append({
            'sql': kindred.select_spark_partitions(sql, partition_keys) if partition_keys else sql,
            'types': dict(types, **dict.fromkeys(partition_keys, 'string')),
            'path': group[0].path,
            'setup_statements': setup_statements,
        }) %}
    {% endfor %}
    {{ return([sources, none]) }}
{% endmacro %}

{#- Each file's schema. Reading one costs a Spark job, so in a long list, files between two equal schemas are not read. -#}
{% macro get_spark_schemas(files, known_schemas=none) %}
    {% if known_schemas is none and files | length == 1 %}
        {{ return(['']) }}
    {% endif %}
    {% set schemas = {} if known_schemas is none else known_schemas %}
    {% for file in [files[0], files[-1]] if file.path not in schemas %}
        {% do schemas.update({file.path: get_column_types('parquet.' ~ quote_identifier(format_spark_glob([file]))) | string}) %}
    {% endfor %}
    {% set first, last = schemas[files[0].path], schemas[files[-1].path] %}
    {% if files | length <= 2 or (first == last and files | length > 16) %}
        {{ return([first] * (files | length - 1) + [last]) }}
    {% endif %}
    {% set middle = files | length // 2 %}
    {{ return(get_spark_schemas(files[:middle + 1], schemas)[:-1] + get_spark_schemas(files[middle:], schemas)) }}
{% endmacro %}

{#- Whether Spark finds exactly these files by itself: it descends only into key=value directories. -#}
{% macro is_spark_table_layout(location, files) %}
    {% set roots = [] %}
    {% for file in files %}
        {% do roots.append(modules.re.sub('(/[^/=]+=[^/]*)*/[^/]*$', '', file.path)) %}
    {% endfor %}
    {% set name = location.rstrip('/').split('/')[-1] %}
    {{ return(roots | unique | list | length == 1 and '*' not in location and '=' not in location
        and (roots[0].endswith('/' ~ name) or files[0].path.endswith('/' ~ name))) }}
{% endmacro %}

{% macro format_spark_glob(files) %}
    {% set paths = modules.re.sub('[\\\\{},*?[\\]]', '\\\\\\g<0>', files | join('\n', 'path')) %}
    {% if files | length == 1 %}
        {{ return(paths) }}
    {% endif %}
    {% set file_system = modules.re.match('[^/]*(//[^/]*)?/', paths)[0] %}
    {{ return(file_system ~ '{' ~ ('\n' ~ paths).split('\n' ~ file_system)[1:] | join(',') ~ '}') }}
{% endmacro %}

{% macro format_spark_view(view, path, options) -%}
    create or replace temporary view {{ view }} using parquet options (
        path {{ quote_string(path) }}
        {%- for key, value in options.items() %}, {{ quote_string(key) }} {{ quote_string(value | string) }}{% endfor %}
    )
{%- endmacro %}

{#- Spark infers no partition columns for a list of files. -#}
{% macro select_spark_partitions(sql, keys) -%}
    (
        select *
        {%- for key in keys %},
            url_decode(url_decode(replace(regexp_extract(_metadata.file_path, {{ quote_string('/' ~ modules.re.escape(key) ~ '=([^/]*)/') }}, 1), '+', '%252B')))
                as {{ quote_identifier(key) }}
        {%- endfor %}
        from {{ sql }}
    )
{%- endmacro %}
