{#- Ids get integer keys, which join and store much faster than text. New keys follow this one, so none is assigned twice. -#}
{% macro get_last_key(dictionary) %}
    {{ return(get_table_properties(dictionary).get('last_key', 0)) }}
{% endmacro %}

{#- A hook, on the CTE that assigns the keys. -#}
{% macro record_last_key(relation, plan) %}
    {% do plan.properties.update(last_key=get_last_key(model.name) + query_row_count(relation)) %}
{% endmacro %}
