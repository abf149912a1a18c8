{#- The storage interface. duckdb.sql and spark.sql implement it. -#}

{#- The metadata of each table in the state schema, as JSON texts. -#}
{% macro query_metadata_texts() %}
    {{ return(adapter.dispatch('query_metadata_texts', 'kindred')()) }}
{% endmacro %}

{#- Executes `plan` on the table that `metadata` describes, and updates `metadata.segments`. commit_writes() publishes it. -#}
{% macro write_table(metadata, plan, query) %}
    {{ return(adapter.dispatch('write_table', 'kindred')(metadata, plan, query)) }}
{% endmacro %}

{#- Stores the keys that the current model's patch replaces, and sets `plan.stale_keys` to their relation and `plan.stale_count`. -#}
{% macro store_stale_keys(relation, plan) %}
    {{ return(adapter.dispatch('store_stale_keys', 'kindred')(relation, plan)) }}
{% endmacro %}

{% macro commit_writes() %}
    {{ return(adapter.dispatch('commit_writes', 'kindred')()) }}
{% endmacro %}

{#- Drops a stored table with all its segments. -#}
{% macro drop_stored_table(metadata) %}
    {{ return(adapter.dispatch('drop_stored_table', 'kindred')(metadata)) }}
{% endmacro %}

{#- Drops the segments and temp tables that no metadata lists. -#}
{% macro drop_unused_segments() %}
    {{ return(adapter.dispatch('drop_unused_segments', 'kindred')()) }}
{% endmacro %}

{% macro get_stored_relation_type(is_view) %}
    {{ return(adapter.dispatch('get_stored_relation_type', 'kindred')(is_view)) }}
{% endmacro %}

{#- A relation with the stored rows of an output, and a text id for each key in `metadata.ids`. -#}
{% macro select_output_rows(metadata) %}
    {{ return(adapter.dispatch('select_output_rows', 'kindred')(metadata)) }}
{% endmacro %}

{#- The qualified name of a table that lasts while one model runs. -#}
{% macro get_temp_table(name) %}
    {{ return(adapter.dispatch('get_temp_table', 'kindred')(name)) }}
{% endmacro %}

{% macro create_temp_table(table, query) %}
    {{ return(adapter.dispatch('create_temp_table', 'kindred')(table, query)) }}
{% endmacro %}

{% macro drop_temp_tables(tables) %}
    {{ return(adapter.dispatch('drop_temp_tables', 'kindred')(tables)) }}
{% endmacro %}

{#- `columns` have a name and a description. -#}
{% macro create_documented_view(view, query, description, columns) %}
    {{ return(adapter.dispatch('create_documented_view', 'kindred')(view, query, description, columns)) }}
{% endmacro %}

{#- `columns` have a name, a data_type and a description. -#}
{% macro create_documented_table(table, description, columns) %}
    {{ return(adapter.dispatch('create_documented_table', 'kindred')(table, description, columns)) }}
{% endmacro %}

{#- Returns the space of replaced rows to the file system, where that pays. -#}
{% macro compact_storage() %}
    {{ return(adapter.dispatch('compact_storage', 'kindred')()) }}
{% endmacro %}
