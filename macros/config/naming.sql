{#- dbt applies the first two macros to Kindred's own nodes only, never to a host project's. -#}

{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
    {%- set runtime = var('kindred_runtime', none) -%}
    {%- set prefix = runtime.get('prefix') if runtime is mapping else none -%}
    {{ prefix if prefix is string else '' if project_name == 'kindred' else 'kindred_' }}{{ custom_alias_name or node.name }}
{%- endmacro %}

{#-
    Outputs follow the host project's generate_schema_name. State does not: it can hold the only copy of a history,
    which an edit of that macro would leave behind.
-#}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set runtime = var('kindred_runtime', none) -%}
    {%- set schema = runtime.get('schema') if runtime is mapping else none -%}
    {%- set host_macro = context.get(project_name, {}).get('generate_schema_name') if project_name != 'kindred' -%}
    {%- if host_macro and node and not schema and not custom_schema_name -%}
        {{ host_macro(none, node) | trim }}
    {%- else -%}
        {{ schema or target.schema }}{{ '_' ~ custom_schema_name | trim if custom_schema_name }}
    {%- endif -%}
{%- endmacro %}

{% macro get_table_prefix() %}
    {{ return(get_table_location().prefix) }}
{% endmacro %}

{#- A stored table. Without `name`, the state schema. -#}
{% macro get_state_table(name=none) %}
    {{ return(build_relation(get_table_location().schema ~ '_state', name)) }}
{% endmacro %}

{#- An output's rows with their integer keys. ref() gives the public view, which has text ids. -#}
{% macro get_state_relation(output_name) %}
    {% set relation = ref('kindred', output_name) %}
    {{ return(relation if model.resource_type == 'unit_test' else get_state_table(output_name)) }}
{% endmacro %}

{#- Without the default database's name, which on DuckDB is the file's: views then survive renaming the file. -#}
{% macro build_relation(schema, name) %}
    {% set location = get_table_location() %}
    {% set relation = api.Relation.create(location.database, schema, location.prefix ~ name if name else none) %}
    {{ return(relation.include(database=location.database is not none and location.database != target.database)) }}
{% endmacro %}

{#- The database that the models are configured for, the schema of run_log, and the prefix of all names. -#}
{% macro get_table_location() %}
    {% set location = get_run_cache('location') %}
    {% if not location %}
        {% set nodes = graph.nodes.values() | selectattr('package_name', 'eq', 'kindred') | selectattr('resource_type', 'eq', 'model') if execute else [] %}
        {% do location.update(
            database=nodes | map(attribute='database') | first | default(none),
            schema=kindred.generate_schema_name(none, none), prefix=kindred.generate_alias_name(node={'name': ''})
        ) %}
    {% endif %}
    {{ return(location) }}
{% endmacro %}
