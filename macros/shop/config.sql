{#- kindred_audiences.items as an input; none if it is not set. -#}
{% macro get_audience_items_config() %}
    {% set user_config = get_config('audiences')['items'] %}
    {{ return(none if user_config is none else build_input_config('kindred_audiences.items', user_config, {'required': ['item_id']})) }}
{% endmacro %}

{#- A hook, on the rows of kindred_audiences.items. -#}
{% macro validate_audience_items(relation, plan) %}
    {% do validate_ids('kindred_audiences.items', relation, ['item']) %}
{% endmacro %}

{% macro validate_shop_config() %}
    {% do get_audience_items_config() %}
    {% for module, column in get_required_event_columns().items() if is_input_configured('events') and not has_event_column(column) %}
        {% if var('kindred_' ~ module, none) and get_config(module).enabled %}
            {% do raise_error('kindred_' ~ module ~ ' needs a column: name it in kindred_events.' ~ column ~ '.') %}
        {% endif %}
    {% endfor %}
    {% if is_module_enabled('audiences') and not is_module_enabled('similar_items') %}
        {% do raise_error('kindred_audiences is computed from similar_items, so kindred_similar_items.enabled must be true.') %}
    {% endif %}
{% endmacro %}

{#- The modules that are built only if kindred_events names a column. -#}
{% macro get_required_event_columns() %}
    {{ return({'bought_together': 'basket_id', 'buy_again': 'event_time', 'trending': 'event_time'}) }}
{% endmacro %}
