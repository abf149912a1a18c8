{#- Applies the session settings that results depend on. -#}
{% macro prepare_connection() %}
    {{ return(adapter.dispatch('prepare_connection', 'kindred')()) }}
{% endmacro %}

{% macro default__prepare_connection() %}
    {% do kindred.run_statement("set timezone = 'UTC'") %}
{% endmacro %}

{#- A Thrift server opens a session for each model, so a setting that the profile lacks costs a statement in each. -#}
{% macro spark__prepare_connection() %}
    {% set cache = kindred.get_run_cache('session') %}
    {% if 'initial_settings' not in cache %}
        {% do cache.update(initial_settings=dict(run_query('set').rows | map('list'))) %}
    {% endif %}
    {#- A pre-hook may have changed any of them. -#}
    {% set current_settings, statements = {} if model.config.get('pre-hook') else cache.initial_settings, [] %}
    {% for name, value in kindred.get_spark_settings().items() if current_settings.get(name) != value %}
        {% do statements.append('set ' ~ name ~ ' = ' ~ value) %}
    {% endfor %}
    {#- An ephemeral model may have opened an input in another session. -#}
    {% set inputs = kindred.get_run_cache('inputs').values() | list %}
    {% do kindred.run_once_per_session(inputs | map(attribute='setup_statements') | sum(start=statements)) %}
{% endmacro %}

{#-
    profiles.yml has the same values.
    nanosAsLong: Parquet's nanosecond timestamps are readable only as epoch nanoseconds.
    inferTimestampNTZ: a timestamp without a zone is UTC. Read as such, it needs no conversion, and filters skip row groups.
    FastFallback: the metastore cannot evaluate `or dt is null`. Spark then filters the partitions' names, and fetches only those that match.
-#}
{% macro get_spark_settings() %}
    {{ return({
        'spark.sql.session.timeZone': 'UTC',
        'spark.sql.variable.substitute': 'false',
        'spark.sql.legacy.ctePrecedencePolicy': 'CORRECTED',
        'spark.sql.legacy.parquet.nanosAsLong': 'true',
        'spark.sql.parquet.inferTimestampNTZ.enabled': 'false',
        'spark.sql.hive.metastorePartitionPruningFastFallback': 'true',
    }) }}
{% endmacro %}

{% macro run_once_per_session(statements) %}
    {% set executed = get_run_cache('session').setdefault(model.unique_id, []) %}
    {% for sql in statements if sql not in executed %}
        {% do run_statement(sql) %}
        {% do executed.append(sql) %}
    {% endfor %}
{% endmacro %}
