{#-
    Derives the query to write from a model's compiled SQL, by executing or replacing the CTEs that its `meta` names.
    It updates `plan` with the action, the stale keys and the temp tables to drop.
-#}
{% macro build_write_query(sql, plan) %}
    {% set meta = model.config.meta %}
    {% set compares = meta.get('compare') or (meta.get('compare_if') and not plan.is_rebuild and kindred[meta.compare_if]()) %}
    {% do plan.update(is_incremental=can_run_incrementally(plan) and not (compares and meta.get('compare_if')), is_aborted=false) %}
    {% do collect_stale_keys(plan, {}) if plan.is_incremental and meta.get('stale_keys') %}
    {% set query = execute_steps(sql, meta, {}, plan) %}
    {% if plan.is_aborted %}
        {% do plan.update(action='replace', is_incremental=false, is_aborted=false, stale_keys=none, stale_count=none) %}
        {% set query = execute_steps(sql, meta, {}, plan) %}
    {% endif %}
    {% set query = expand_slices(query, plan) %}
    {{ return(keep_changed_rows(query, plan) if compares and not plan.is_rebuild and plan.action != 'touch' else query) }}
{% endmacro %}

{#- Executes the CTEs of `sql` in order, and returns a self-contained query for its rows. `outer_steps` are in scope. -#}
{% macro execute_steps(sql, meta, outer_steps, plan) %}
    {% set ctes, final_select = split_ctes(sql) %}
    {% set steps = dict(outer_steps) %}
    {% do validate_step_names(meta, ctes | map('first') | list) %}
    {% for name, body in ctes if needs_query(plan) %}
        {% set query = execute_step(name, body, meta, steps, plan) %}
        {% do steps.update({name: query}) %}
        {% if name in meta.get('hooks', {}) and needs_query(plan) %}
            {% do kindred[meta.hooks[name]]('(' ~ query ~ '\n)', plan) %}
        {% endif %}
        {% do collect_stale_keys(plan, steps) if plan.is_incremental and model.config.meta.get('stale_keys') and not plan.stale_keys and not plan.is_aborted %}
    {% endfor %}
    {{ return(inline_steps(apply_kernel(final_select, steps, plan), steps) if needs_query(plan) else '') }}
{% endmacro %}

{#- False once a step has ended the incremental run, or found that no row changes. -#}
{% macro needs_query(plan) %}
    {{ return(not plan.is_aborted and plan.action != 'touch') }}
{% endmacro %}

{% macro execute_step(name, body, meta, steps, plan) %}
    {% set node = get_cte_model(name) %}
    {% set node_meta = node.config.meta if node else {} %}
    {% set is_replayed = node and name.startswith('training__') %}
    {% if node_meta.get('incremental_only') and not plan.is_incremental %}
        {{ return(inline_steps('select * from (' ~ body ~ '\n) as skipped where false', steps)) }}
    {% elif plan.is_incremental and meta.get('changed_keys', {}).get(name) %}
        {% set query = select_changed_keys(meta.changed_keys[name], plan) %}
    {% elif name == meta.get('previous_rows') and (plan.is_incremental or (meta.get('keeps_history') and has_usable_history(plan))) %}
        {% set query = select_previous_rows(body, plan) %}
    {% else %}
        {#- A replayed model must neither read stored rows nor log as if it were the served table. -#}
        {% set query = execute_steps(body, dict(node_meta, hooks={}, previous_rows=none) if is_replayed else node_meta, steps, plan) %}
    {% endif %}
    {% if not needs_query(plan) %}
        {{ return('') }}
    {% endif %}

    {% if plan.is_incremental and name in meta.get('filtered', []) %}
        {% set query = 'select * from (' ~ query ~ '\n) as unfiltered where ' ~ is_stale_key(plan) %}
    {% endif %}
    {% set query = mark_slice_filter(query, meta, plan) if name in meta.get('sliced', []) else query %}
    {% set is_replayed_table = is_replayed and node.config.materialized != 'ephemeral' and not node_meta.get('view') %}
    {% set holds_stream = reads_kernel_stream(query) and name not in meta.get('streamed', []) %}
    {% if name in meta.get('temp_tables', []) or node_meta.get('temp_table') or is_replayed_table or holds_stream %}
        {{ return('select * from ' ~ add_temp_table(name | replace('__dbt__cte__', ''), query, plan)) }}
    {% endif %}
    {{ return(query) }}
{% endmacro %}

{#- Renaming a CTE must not silently turn off what `meta` declares for it. -#}
{% macro validate_step_names(meta, cte_names) %}
    {% for key in ['temp_tables', 'filtered', 'sliced', 'streamed', 'changed_keys', 'hooks'] if key in meta %}
        {% for name in meta[key] if name not in cte_names %}
            {% do raise_error('`meta.' ~ key ~ '` in ' ~ model.name ~ ' or one of its ephemeral models names `' ~ name ~ '`, which is not a CTE there.') %}
        {% endfor %}
    {% endfor %}
    {% if meta.get('previous_rows') and meta.previous_rows not in cte_names %}
        {% do raise_error('`meta.previous_rows` in ' ~ model.name ~ ' names `' ~ meta.previous_rows ~ '`, which is not a CTE there.') %}
    {% endif %}
{% endmacro %}

{% macro add_temp_table(name, query, plan) %}
    {% set table = get_temp_table(model.name ~ '__' ~ name ~ '_' ~ plan.temp_tables | length) %}
    {% do create_temp_table(table, query) %}
    {% do plan.temp_tables.append(table) %}
    {{ return(table) }}
{% endmacro %}

{#- Rows from the demo must not become the history of real input. -#}
{% macro has_usable_history(plan) %}
    {{ return(plan.previous and (plan.previous.inputs or is_demo())) }}
{% endmacro %}

{#- The stored rows, in the columns of `placeholder`. A rebuild may add columns, which are null in those rows. -#}
{% macro select_previous_rows(placeholder, plan) %}
    {% set table = get_state_table(model.name) %}
    {% set columns = modules.re.findall('cast\\(null as ([^()]+(?:\\([^()]*\\))?)\\) as (\\w+)', placeholder) %}
    {% set stored_columns = get_column_types(table) if plan.is_rebuild %}
    select
        {%- for data_type, name in columns %}
        {{ 'cast(null as ' ~ data_type ~ ') as ' if plan.is_rebuild and name not in stored_columns }}{{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ table }}
{% endmacro %}
