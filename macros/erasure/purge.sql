{#-
    Deleting a user's rows leaves their bytes in storage. A purge removes those, and records which erasure it covered,
    so that an interrupted one is repeated by the next run. Returns whether it rewrote the storage.
-#}
{% macro purge_erased_users() %}
    {% set erasure_state = get_erasure_state() %}
    {% if not erasure_state %}
        {{ return(false) }}
    {% endif %}
    {% set record = get_state_table('last_purge') %}
    {% set recorded_state = query_scalar('select erasure_state from ' ~ record) if load_relation(record) else none %}
    {{ return(recorded_state != erasure_state and adapter.dispatch('purge_storage', 'kindred')(erasure_state, recorded_state)) }}
{% endmacro %}

{#- The latest erasure, and the tables that it has not reached. One that catches up in a later run needs another purge. -#}
{% macro get_erasure_state() %}
    {% set version, pending_tables = get_table_metadata().get('event_batch_stats', {}).get('erasure_version', 0), [] %}
    {% for name, metadata in get_table_metadata() | dictsort if metadata.erasure_version < version and depends_on_events(metadata) %}
        {% do pending_tables.append(name ~ ' at ' ~ metadata.erasure_version) %}
    {% endfor %}
    {{ return((['erasure ' ~ version] + pending_tables) | join(', ') if version else none) }}
{% endmacro %}

{% macro record_purge(erasure_state, record=none) %}
    {% do run_statement(
        'create or replace view ' ~ (record or get_state_table('last_purge')) ~ ' as select ' ~ quote_string(erasure_state) ~ ' as erasure_state'
    ) %}
{% endmacro %}
