{#-
    `meta.fixed_join_order`: joins run as written, with the hash table on the right side. DuckDB's row estimates
    over filtered unions are wrong by orders of magnitude, and would put the whole log in the hash table.
-#}
{% macro set_join_reordering(is_enabled) %}
    {% do adapter.dispatch('set_join_reordering', 'kindred')(is_enabled) if model.config.meta.get('fixed_join_order') %}
{% endmacro %}

{% macro default__set_join_reordering(is_enabled) %}
    {% do kindred.run_statement('reset disabled_optimizers' if is_enabled else "set disabled_optimizers = 'join_order,build_side_probe_side'") %}
{% endmacro %}

{#- Spark plans each join from the sizes that it has measured. -#}
{% macro spark__set_join_reordering(is_enabled) %}
{% endmacro %}
