{#- On DuckDB, the plugin's UDF reads the inputs as Arrow, and the view kindred_udf_result then streams the result. -#}

{% macro default__get_udf_unavailable_reason() %}
    {% set is_loaded = kindred.query_scalar("select getvariable('kindred_connection') is not null") %}
    {{ return(none if is_loaded else 'the profile does not load the plugin kindred_udfs.duckdb_plugin') }}
{% endmacro %}

{% macro default__query_kernel_version() %}
    {{ return(kindred.query_scalar("select getvariable('kindred_kernel_version')")) }}
{% endmacro %}

{% macro default__warm_up_kernels() %}
    {% do run_query('select kindred_warm_up()') %}
{% endmacro %}

{% macro default__run_kernel(request) %}
    {% set queries = {} %}
    {% for name, input in request.inputs.items() %}
        {% do queries.update({name: kindred.select_kernel_input(input)}) %}
    {% endfor %}
    {% do run_query("select kindred_udf(getvariable('kindred_connection'), " ~ kindred.quote_string(tojson(dict(request, inputs=queries))) ~ ')') %}
    {#- DuckDB estimates an Arrow stream at 1 row. The empty range() branch raises the estimate, so the stream is not the build side of a join. -#}
    {% set nulls = (['null'] * request.returns | length) | join(', ') %}
    {{ return('(select * from kindred_udf_result union all (select ' ~ nulls ~ ' from range(1000000000) limit (select 0)))') }}
{% endmacro %}

{#- The stream can be read once, by the next statement. -#}
{% macro reads_kernel_stream(query) %}
    {{ return('from kindred_udf_result ' in query) }}
{% endmacro %}

{% macro default__fits_single_block() %}
    {{ return(false) }}
{% endmacro %}
