{#-
    On DuckDB one transaction writes a table's rows and its metadata, which is the table's comment.
    Outputs store integer keys, which is much faster than text, beside their own copy of each dictionary:
    what an output shows then never depends on another table.
-#}

{% macro default__query_metadata_texts() %}
    {% set query %}
        select comment[9:]
        from (
            select database_name, schema_name, comment from duckdb_tables()
            union all
            select database_name, schema_name, comment from duckdb_views()
        )
        where {{ kindred.is_in_state_schema() }} and starts_with(comment, 'kindred {')
    {% endset %}
    {{ return(run_query(query).columns[0].values()) }}
{% endmacro %}

{#- For the catalog's rows. DuckDB ignores case in names, but the catalog keeps the first spelling. -#}
{% macro is_in_state_schema() -%}
    {%- set state = get_state_table() -%}
    lower(database_name) = lower({{ quote_string(state.database) }}) and lower(schema_name) = lower({{ quote_string(state.schema) }})
{%- endmacro %}

{% macro default__write_table(metadata, plan, query) %}
    {% set name, table = metadata.model, kindred.get_state_table(metadata.model) %}
    {% set relation_type = 'view' if metadata.is_view else 'table' %}
    {% set dictionaries = metadata.ids.values() | unique | list if plan.action != 'touch' else [] %}
    {% set segments = {} if plan.action == 'replace' else dict(metadata.segments) %}
    {% for segment in dictionaries + (['changes'] if plan.action == 'patch' else []) %}
        {% do segments.update({segment: name ~ '__' ~ segment}) %}
    {% endfor %}
    {% set unused_segments = metadata.segments.values() | reject('in', segments.values()) | list %}
    {% do metadata.update(segments=segments) %}

    {% if plan.action == 'patch' %}
        {#- A patch may read the rows that it replaces. -#}
        {% set query = 'select * from ' ~ kindred.add_temp_table('patch', query, plan) if table | string in query else query %}
        {% call statement('delete', fetch_result=true) %}
            delete from {{ table }} where {{ metadata.key }} in (select * from {{ plan.stale_keys }})
        {% endcall %}
        {% do plan.update(deleted_row_count=load_result('delete').data[0][0]) %}
    {% endif %}
    {#- `dbt clone` leaves a view without metadata under a table's name. -#}
    {% set existing_type = ('view' if plan.previous.is_view else 'table') if plan.previous else (load_relation(table) or {}).get('type') %}
    {% call statement('write') %}
        create schema if not exists {{ table.without_identifier() }};
        {% if plan.action == 'replace' %}
            {% if existing_type and existing_type != relation_type %}drop {{ existing_type }} if exists {{ table }};{% endif %}
            create or replace {{ relation_type }} {{ table }} as
            {{ query | replace(table.include(database=true).without_identifier(), table.without_identifier()) if metadata.is_view else query }}
            ;
        {% elif plan.action == 'patch' %}
            insert into {{ table }} by name {{ query }}
            ;
            create or replace table {{ kindred.get_state_table(segments.changes) }} as {{ kindred.select_updated_changes(plan.stale_keys, plan.previous) }};
        {% endif %}
        {% for extra_query in plan.extra_queries %}
            insert into {{ table }} by name {{ extra_query }}
            ;
        {% endfor %}
        {% for dictionary in dictionaries %}
            create or replace table {{ kindred.get_state_table(segments[dictionary]) }} as select * from {{ kindred.get_state_table(dictionary) }};
        {% endfor %}
        {% for segment in unused_segments %}
            drop table if exists {{ kindred.get_state_table(segment) }};
        {% endfor %}
        comment on {{ relation_type }} {{ table }} is {{ kindred.quote_string('kindred ' ~ tojson(metadata)) }};
    {% endcall %}
{% endmacro %}

{% macro default__store_stale_keys(relation, plan) %}
    {% set table = kindred.add_temp_table('stale_keys', 'select * from ' ~ relation, plan) %}
    {% do plan.update(stale_keys=table, stale_count=kindred.query_row_count(table)) %}
{% endmacro %}

{% macro default__commit_writes() %}
    {% do adapter.commit() %}
{% endmacro %}

{% macro default__drop_stored_table(metadata) %}
    {% call statement('drop') %}
        {% for segment in metadata.segments.values() %}
            drop table if exists {{ kindred.get_state_table(segment) }};
        {% endfor %}
        drop {{ 'view' if metadata.is_view else 'table' }} {{ kindred.get_state_table(metadata.model) }};
    {% endcall %}
{% endmacro %}

{#- A transaction leaves none behind. -#}
{% macro default__drop_unused_segments() %}
{% endmacro %}

{% macro default__get_stored_relation_type(is_view) %}
    {{ return('view' if is_view else 'table') }}
{% endmacro %}

{% macro default__select_output_rows(metadata) %}
    {{ return(kindred.join_ids(kindred.get_state_table(metadata.model), metadata.ids, metadata.segments)) }}
{% endmacro %}

{#- An attached in-memory database, because the kernels read through a connection that cannot see TEMP tables. -#}
{% macro default__get_temp_table(name) %}
    {{ return('kindred_temp.' ~ name) }}
{% endmacro %}

{% macro default__create_temp_table(table, query) %}
    {% do kindred.run_statement("attach if not exists ':memory:' as kindred_temp; create or replace table " ~ table ~ ' as ' ~ query) %}
{% endmacro %}

{% macro default__drop_temp_tables(tables) %}
    {% do kindred.run_statement('drop table ' ~ tables | join('; drop table ')) if tables %}
{% endmacro %}
