{#-
    kindred_runtime.publish_to, on DuckDB: each output as a Parquet file, written beside the old one and renamed over it.
    The table published_files lists every file ever written and the version in it. So only changed outputs are
    written, and an erasure also reaches the files of disabled modules and of earlier directories.
-#}
{% macro publish_files() %}
    {% set registry, tables, versions, current_files = get_state_table('published_files'), get_table_metadata(), {}, {} %}
    {% if not get_config('runtime').publish_to and not load_relation(registry) %}
        {{ return(none) }}
    {% endif %}
    {% do run_query('create table if not exists ' ~ registry ~ ' (path string primary key, output string, version string)') %}

    {% for name, metadata in tables.items() if metadata.output_schema and metadata.definition_hash != 'dry_run' %}
        {% do versions.update({name: [metadata.build_id, metadata.version, 'erasure ' ~ metadata.erasure_version] | join(', ')}) %}
        {% do current_files.update({get_published_path(name): name}) if get_config('runtime').publish_to %}
    {% endfor %}

    {% set pending_files = dict(current_files) %}
    {% for path, name, version in run_query('select * from ' ~ registry) if query_row_count('glob(' ~ quote_string(path) ~ ')') %}
        {% set expected = versions.get(name, 'emptied') %}
        {% if version == expected or (path not in current_files and version.split(', ')[-1] == expected.split(', ')[-1]) %}
            {% do pending_files.pop(path, none) %}
        {% else %}
            {% do pending_files.update({path: name}) %}
        {% endif %}
    {% endfor %}

    {% for path, name in pending_files.items() %}
        {% set insert = 'insert or replace into ' ~ registry ~ ' values (' ~ quote_string(path) ~ ', ' ~ quote_string(name) ~ ', ' %}
        {% do run_query(insert ~ "'being written')") %}
        {#- SQL cannot delete a file, so one whose output is dropped keeps its columns and loses its rows. -#}
        {% do publish_file(build_relation(tables[name].output_schema, name) if name in versions else 'read_parquet(' ~ quote_string(path) ~ ') limit 0', path) %}
        {% do run_query(insert ~ quote_string(versions.get(name, 'emptied')) ~ ')') %}
    {% endfor %}
    {% do log('Kindred: published ' ~ pending_files | length ~ ' files.', info=true) if pending_files %}
{% endmacro %}

{% macro publish_monitoring_file(name, relation) %}
    {% do publish_file(relation, get_published_path(name)) if get_config('runtime').publish_to %}
{% endmacro %}

{% macro get_published_path(name) %}
    {{ return(get_config('runtime').publish_to.rstrip('/') ~ '/' ~ get_table_prefix() ~ name ~ '.parquet') }}
{% endmacro %}

{% macro publish_file(relation, path) %}
    {% do create_directory(path.rsplit('/', 1)[0]) %}
    {% do run_query('copy (select * from ' ~ relation ~ ') to ' ~ quote_string(path) ~ ' (format parquet, use_tmp_file true)') %}
{% endmacro %}

{#- A partitioned copy is the only statement that creates a directory, and it creates one level. -#}
{% macro create_directory(directory) %}
    {% set created, components = get_run_cache('directories'), directory.split('/') %}
    {% for component in components if directory not in created and '://' not in directory %}
        {% set path = components[:loop.index] | join('/') %}
        {% do run_query('copy (select 1 as a, 1 as b where false) to ' ~ quote_string(path) ~ ' (format parquet, partition_by (a), append)') if component %}
    {% endfor %}
    {% do created.update({directory: true}) %}
{% endmacro %}
