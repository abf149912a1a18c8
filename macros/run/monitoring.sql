{#- Writes the sources in models/_monitoring.yml. -#}

{#- One row in run_log, and one line in dbt's log. -#}
{% macro log_run(succeeded) %}
    {% set plans, engine = get_run_cache('results'), get_run_cache('engine') %}
    {% set metrics = {'rows_read': 0, 'rows_rejected': 0, 'users_changed': 0, 'lists_refilled': 0, 'tables_written': get_written_models() | length} %}
    {% for plan in plans.values() %}
        {% do metrics.update(plan.metrics) %}
    {% endfor %}
    {% if 'user_counts' in get_written_models() %}
        {% do metrics.update(users_changed=plans.user_counts.stale_count if plans.user_counts.action == 'patch' else query_row_count(get_state_table('user_counts'))) %}
    {% endif %}
    {% set seconds = (modules.datetime.datetime.now(run_started_at.tzinfo) - run_started_at).total_seconds() | round(1) %}
    {% set status, engine_name = 'success' if succeeded else 'failed', engine.name if engine.is_used else 'none' %}

    {% set source, table = graph.sources['source.kindred.kindred.run_log'], build_relation(get_table_location().schema, 'run_log') %}
    {% do create_documented_table(table, source.description, source.columns.values() | list) if not load_relation(table) %}
    {% call statement('log', auto_begin=false) %}
        insert into {{ table }}
        select
            '{{ invocation_id }}', timestamp '{{ get_run_start_time(format="%Y-%m-%d %H:%M:%S.%f") }}', {{ format_double(seconds) }},
            '{{ status }}', '{{ engine_name }}', {{ metrics.values() | join(', ') }}
    {% endcall %}
    {#- The table stays where the source declares it. A host's generate_schema_name can put the outputs elsewhere. -#}
    {% set view = build_relation(get_output_schema(), 'run_log') %}
    {% if view.schema | lower != table.schema | lower and not load_relation(view) %}
        {% do create_documented_view(view, 'select * from ' ~ table, source.description, source.columns.values() | list) %}
    {% endif %}
    {% do publish_monitoring_file('run_log', table) %}
    {% do log(
        'Kindred: {status} in {seconds} s, engine {engine}: {rows_read:,} rows read, {rows_rejected:,} rejected, '
        '{users_changed:,} users changed, {lists_refilled:,} lists refilled, {tables_written} tables written.'
        .format(status=status, seconds=seconds, engine=engine_name, **metrics), info=true
    ) %}
{% endmacro %}

{#- A view of constants beside the outputs, from each output's metadata. -#}
{% macro write_table_status() %}
    {% set outputs = get_table_metadata().values() | selectattr('output_schema') | sort(attribute='model') %}
    {% if outputs %}
        {% set source, view = graph.sources['source.kindred.kindred.table_status'], build_relation(get_output_schema(), 'table_status') %}
        {% set query %}
            select table_name, cast(built_at as timestamp) as built_at, cast(watermark as string) as watermark
            from (
                values
                {%- for metadata in outputs %}
                (
                    '{{ metadata.prefix ~ metadata.model }}', {{ quote_string(metadata.built_at) if metadata.built_at else 'null' }},
                    {{ quote_string(metadata.watermark) if metadata.watermark else 'null' }}
                ){{ ',' if not loop.last }}
                {%- endfor %}
            ) as outputs (table_name, built_at, watermark)
        {% endset %}
        {% do create_documented_view(view, query, source.description, source.columns.values() | list) %}
        {% do publish_monitoring_file('table_status', view) %}
    {% endif %}
{% endmacro %}

{% macro get_output_schema() %}
    {% set nodes = graph.nodes.values() | selectattr('package_name', 'eq', 'kindred') | selectattr('config.materialized', 'eq', 'stored') %}
    {{ return(nodes | map(attribute='schema') | reject('eq', get_state_table().schema) | first | default(get_table_location().schema)) }}
{% endmacro %}
