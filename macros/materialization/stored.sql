{#-
    Kindred's tables. A model's compiled SQL defines a rebuild; this materialization decides whether to skip the model,
    patch its stale keys or replace all rows, and publishes rows and metadata atomically.
    docs/architecture.md lists the `meta` keys that it reads.
-#}
{% materialization stored, default %}
    {% do run_hooks(pre_hooks, inside_transaction=false) %}
    {% do run_hooks(pre_hooks, inside_transaction=true) if pre_hooks %}
    {% do adapter.commit() if pre_hooks | selectattr('transaction') | list %}
    {% do write(sql) %}

    {% set plan = kindred.build_write_plan() %}
    {% if plan.action != 'skip' %}
        {% do kindred.prepare_connection() %}
        {% do kindred.warm_up_kernels() if not kindred.get_written_models() %}
        {% do kindred.set_join_reordering(false) %}
        {% set query = 'select * from (' ~ sql ~ '\n) as dry_run where false' if kindred.is_dry_run() else kindred.build_write_query(sql, plan) %}
        {% set metadata = kindred.build_table_metadata(plan) %}
        {% if metadata != plan.previous %}
            {% do kindred.write_table(metadata, plan, query) %}
            {% do kindred.commit_writes() %}
        {% endif %}
        {% do kindred.set_join_reordering(true) %}
        {% do kindred.get_table_metadata().update({model.name: metadata}) %}
    {% endif %}
    {% do kindred.get_run_cache('results').update({model.name: plan}) %}
    {% do kindred.drop_temp_tables(plan.temp_tables) %}

    {% set is_output = kindred.is_output_model(model) %}
    {% do kindred.publish_output_view(plan) if is_output %}
    {% set relation = this.incorporate(type='view' if is_output else kindred.get_stored_relation_type(model.config.meta.get('view'))) %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=true) if config.get('grants') %}
    {% if post_hooks %}
        {% do run_hooks(post_hooks, inside_transaction=true) %}
        {% do adapter.commit() if post_hooks | selectattr('transaction') | list %}
        {% do run_hooks(post_hooks, inside_transaction=false) %}
    {% endif %}

    {% set outcome = {'replace': 'WRITTEN', 'patch': 'PATCHED ' ~ plan.stale_count}.get(plan.action, 'UNCHANGED') %}
    {% do store_raw_result('main', message=outcome, code=outcome, rows_affected=-1) %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{#- A model outside the state schema is an output: a view, with the columns in its YAML, over its stored rows. -#}
{% macro is_output_model(node) %}
    {{ return(node.schema != get_state_table().schema) }}
{% endmacro %}

{% macro publish_output_view(plan) %}
    {% if (plan.is_rebuild and plan.action != 'skip') or load_relation(this) is none %}
        {% set query %}
            select {{ model.columns | join(', ') }} from {{ select_output_rows(get_table_metadata()[model.name]) }} as output_rows
        {% endset %}
        {% do get_assert_columns_equivalent(query) if model.config.contract.enforced %}
        {% do create_documented_view(this, query, model.description, model.columns.values() | list) %}
    {% endif %}
{% endmacro %}

{#- False while dbt parses, compiles, unit-tests, or runs with --empty or --sample. -#}
{% macro is_running() %}
    {{ return(execute and flags.WHICH in ['run', 'build', 'retry'] and model.resource_type != 'unit_test' and not is_dry_run()) }}
{% endmacro %}

{% macro is_dry_run() %}
    {{ return(invocation_args_dict.get('empty') or invocation_args_dict.get('sample')) }}
{% endmacro %}
