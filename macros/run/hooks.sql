{#- dbt's on-run-start hook. It migrates state before any model reads it. -#}
{% macro start_run() %}
    {% do validate_model_configs() if execute else validate_all_configs() %}
    {% if is_running() and 'model.kindred.' in selected_resources | join %}
        {% do migrate_state() %}
    {% endif %}
    {{ return('') }}
{% endmacro %}

{#- dbt's on-run-end hook. It also runs after a failure, so that an erasure reaches the files of every table that was written. -#}
{% macro finish_run() %}
    {% set model_results = results | selectattr('node.package_name', 'eq', 'kindred') | selectattr('node.resource_type', 'eq', 'model') | list
        if is_running() else [] %}
    {% if model_results and 'tables' in get_run_cache('metadata') %}
        {% set succeeded = not model_results | rejectattr('status', 'eq', 'success') | list %}
        {#- A write that reported an error may have taken effect. -#}
        {% do get_run_cache('metadata').clear() if not succeeded %}
        {% do prepare_connection() %}
        {% do drop_abandoned_tables(succeeded) %}
        {% do drop_unused_segments() %}
        {% do write_table_status() %}
        {% do publish_files() %}
        {% set is_compact = purge_erased_users() %}
        {% do compact_storage() if succeeded and get_written_models() and not is_compact %}
        {% do log_run(succeeded) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}

{% macro get_written_models() %}
    {{ return(get_run_cache('results').items() | selectattr('1.action', 'in', ['replace', 'patch']) | map('first') | list) }}
{% endmacro %}

{#-
    Drops what no run will update and must not stay: demo tables once there is real input, and the tables of
    disabled modules once a user has been erased.
-#}
{% macro drop_abandoned_tables(succeeded) %}
    {% set tables, dropped_names = get_table_metadata(), [] %}
    {% set erasure_version = tables.get('event_batch_stats', {}).get('erasure_version', 0) %}
    {% for name, metadata in tables.items() %}
        {% set is_old_demo = succeeded and not metadata.inputs and metadata.definition_hash != 'dry_run' and not is_demo() %}
        {% set is_disabled = 'model.kindred.' ~ name not in graph.nodes %}
        {% set holds_erased_users = metadata.erasure_version < erasure_version and name != 'evaluation_results' and depends_on_events(metadata) %}
        {% if is_old_demo or (is_disabled and holds_erased_users) %}
            {% do run_statement('drop view if exists ' ~ build_relation(metadata.output_schema, name)) if metadata.output_schema %}
            {% do drop_stored_table(metadata) %}
            {% do commit_writes() %}
            {% do dropped_names.append(name) %}
        {% endif %}
    {% endfor %}
    {% for name in dropped_names %}
        {% do tables.pop(name) %}
    {% endfor %}
    {% do log('Kindred: dropped tables that held demo data or erased users: ' ~ dropped_names | join(', ') ~ '.', info=true) if dropped_names %}
{% endmacro %}

{% macro depends_on_events(metadata) %}
    {% set tables = get_table_metadata() %}
    {% for name in metadata.parents if name == 'event_batch_stats' or name not in tables or depends_on_events(tables[name]) %}
        {{ return(true) }}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
