{#- Chooses between a kernel and its SQL definition. -#}

{#- `query` with its call_kernel() replaced by the kernel's result, under the udf engine. `steps` are the CTEs in scope. -#}
{% macro apply_kernel(query, steps, plan) %}
    {% set match = modules.re.search('(?s)/\\* kernel (\\{[^*]*\\}) \\*/(.*?)/\\* end kernel \\*/', query) %}
    {% if not match %}
        {{ return(query) }}
    {% elif '/* kernel ' in query[match.end():] %}
        {% do raise_error(model.name ~ ' calls two kernels in one select. Give each call a CTE of its own.') %}
    {% endif %}
    {% set request = fromjson(match[1]) %}
    {% for input in request.inputs.values() %}
        {% do input.update({'from': '(' ~ inline_steps('select * from ' ~ input['from'] ~ ' as step', steps) ~ '\n)'}) %}
    {% endfor %}
    {% do log_engine() %}
    {% if get_engine() == 'sql' or (request.kernel == 'top_k' and is_top_k_definition_edited()) %}
        {% do log_join_size(request.inputs) if request.kernel == 'top_k' and 'rows' in request.inputs %}
        {{ return(query[:match.start()] ~ match[2] ~ query[match.end():]) }}
    {% endif %}

    {% for name, value in request.options.items() if value is string and value.startswith('(select ') %}
        {% set number = query_scalar(inline_steps('select cast(' ~ value ~ ' as double)', steps)) | float %}
        {% do request.options.update({name: number | int if number == number | int else number}) %}
    {% endfor %}
    {{ return(query[:match.start()] ~ run_kernel(request) ~ query[match.end():]) }}
{% endmacro %}

{#- 'udf' or 'sql'. While dbt parses, 'sql'. -#}
{% macro get_engine() %}
    {% set engine = get_run_cache('engine') %}
    {% if execute and not engine %}
        {% set requested = get_config('runtime').engine %}
        {% set reason = 'kindred_runtime.engine is sql' if requested == 'sql' else get_udf_unavailable_reason() %}
        {% if reason and requested == 'udf' %}
            {% do raise_error('kindred_runtime.engine is udf, but ' ~ reason ~ '. See docs/production.md, or use engine: sql.') %}
        {% endif %}
        {% do engine.update(name='sql' if reason else 'udf', reason=reason) %}
    {% endif %}
    {{ return(engine.get('name', 'sql')) }}
{% endmacro %}

{% macro log_engine() %}
    {% set name, engine = get_engine(), get_run_cache('engine') %}
    {% if not engine.is_used %}
        {% do engine.update(is_used=true) %}
        {% do log('Kindred: using the ' ~ name ~ ' engine' ~ (', because ' ~ engine.reason if engine.reason else '') ~ '.', info=true) %}
    {% endif %}
{% endmacro %}

{% macro get_kernel_version() %}
    {{ return('sql' if get_engine() == 'sql' else adapter.dispatch('query_kernel_version', 'kindred')()) }}
{% endmacro %}

{#-
    The kernel implements the top-K macros as released, so an edit or an override of one must not be ignored.
    After changing both the macros and the kernel, update `kernel_hash` to the value that the message gives.
-#}
{% macro is_top_k_definition_edited() %}
    {% set kernel_hash = 'de5b21f0' %}
    {% set sql_hash = hash_macro_sources(['top_k_similar', 'top_k_scored', 'select_first_k', 'similarity', 'g_squared', 'g_term', 'exact_sum', 'round_score']) %}
    {% if sql_hash != kernel_hash %}
        {% set message = 'the macros in macros/top_k are edited or overridden (hash ' ~ sql_hash ~ '), so the kernel does not implement them' %}
        {% do raise_error(message ~ '. Set kindred_runtime.engine to sql or auto.') if get_config('runtime').engine == 'udf' %}
        {% do log('Kindred: ' ~ message ~ '. ' ~ model.name ~ ' runs in SQL.', info=true) %}
    {% endif %}
    {{ return(sql_hash != kernel_hash) }}
{% endmacro %}

{% macro hash_macro_sources(names) %}
    {% set words = [] %}
    {% for name in names %}
        {% do words.extend(get_macro_source(name).split()) %}
    {% endfor %}
    {{ return(local_md5(words | join(' '))[:8]) }}
{% endmacro %}

{#- The self-join grows with the square of an item's user count, so the log gives its size before it starts. -#}
{% macro log_join_size(inputs) %}
    {% set query %}
        select coalesce(sum(cast(row_entry_count as double) * candidate_entry_count), 0)
        from (
            select count(row_norms.row_key) as row_entry_count, count(candidates.candidate_key) as candidate_entry_count
            from ({{ select_kernel_input(inputs.left) }}) as entries
            left join ({{ select_kernel_input(inputs.rows) }}) as row_norms on entries.row_key = row_norms.row_key
            left join ({{ select_kernel_input(inputs.candidates) }}) as candidates on entries.row_key = candidates.candidate_key
            group by entries.inner_key
        ) as entry_counts
    {% endset %}
    {% do log('Kindred: ' ~ model.name ~ ' joins {:,} pairs in SQL.'.format(query_scalar(query) | int), info=true) %}
{% endmacro %}

{#- Why the UDFs cannot be used; none if they can. -#}
{% macro get_udf_unavailable_reason() %}
    {{ return(adapter.dispatch('get_udf_unavailable_reason', 'kindred')()) }}
{% endmacro %}

{#- Starts loading the kernels' compiler in the background. -#}
{% macro warm_up_kernels() %}
    {% do adapter.dispatch('warm_up_kernels', 'kindred')() if get_engine() == 'udf' %}
{% endmacro %}

{#- Returns a relation with the kernel's rows. -#}
{% macro run_kernel(request) %}
    {{ return(adapter.dispatch('run_kernel', 'kindred')(request)) }}
{% endmacro %}

{#- Whether all likes fit one block on Spark. Sending them to the kernel then takes longer than comparing all users. -#}
{% macro fits_single_block() %}
    {{ return(adapter.dispatch('fits_single_block', 'kindred')()) }}
{% endmacro %}
