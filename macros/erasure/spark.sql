{#-
    An erasure rewrites every segment, and drop_unused_segments() deletes the old ones. What remains is the directory
    of a `create table as` that was killed: Spark writes the files first, so the catalog never listed it.
-#}
{% macro spark__purge_storage(erasure_state, recorded_state) %}
    {% set schema = kindred.get_state_table().schema %}
    {% set location = run_query('describe schema ' ~ schema).rows | selectattr(0, 'eq', 'Location') | map(attribute=1) | first %}
    {% set directory_names = kindred.query_table_directories(location) %}
    {% set orphaned_names = kindred.filter_own_segments(directory_names | reject('in', kindred.query_state_table_names()) | list) %}
    {% for name in orphaned_names %}
        {% do kindred.delete_directory(location ~ '/' ~ name) %}
    {% endfor %}
    {% do log('Kindred: deleted ' ~ orphaned_names | length ~ ' directories of interrupted writes.', info=true) if orphaned_names %}
    {% do kindred.record_purge(erasure_state) %}
    {{ return(false) }}
{% endmacro %}

{#- Spark lists a path under `_temporary` only if a glob names it. These are the files of committed jobs, committed tasks and running tasks. -#}
{% macro query_table_directories(location) %}
    {% set glob = modules.re.sub('([][{}*?\\\\])', '\\\\\\1', location) ~ '/*__*/{part-*,_temporary/*/*/part-*,_temporary/*/_temporary/*/part-*}' %}
    {% set query %}
        select distinct regexp_extract(path, '([^/]+)(/_temporary/[^/]+(/_temporary)?/[^/]+)?/part-[^/]*$', 1)
        from binaryFile.{{ quote_identifier(glob) }}
    {% endset %}
    {{ return(run_query(query).columns[0].values()) }}
{% endmacro %}

{#- SQL deletes a directory only as the location of a managed table. The second table deletes the first one's initial location. -#}
{% macro delete_directory(path) %}
    {% set table = get_temp_table('purge__directory') %}
    {% for location in [path, none] %}
        {% do run_statement('create table ' ~ table ~ ' (placeholder int) using parquet') %}
        {% do run_statement('alter table ' ~ table ~ ' set location ' ~ quote_string(location)) if location %}
        {% do drop_temp_tables([table]) %}
    {% endfor %}
{% endmacro %}
