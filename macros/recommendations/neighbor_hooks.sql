{#- Hooks of `neighbors` and `item_neighbors`. Each gets a CTE as `relation`, and the write plan. -#}

{#- Past a third of all users, repairing the other lists saves nothing. -#}
{% macro abort_if_many_users_changed(relation, plan) %}
    {% do abort_above_share(query_row_count(relation), {'share': 1 / 3, 'of': 'user_counts'}, plan) if plan.is_incremental %}
{% endmacro %}

{#- Under loglikelihood, every similarity depends on the item count. -#}
{% macro abort_if_item_count_changed(relation, plan) %}
    {% if get_config('user_cf').similarity == 'loglikelihood' %}
        {% set item_count = query_scalar('select item_count from ' ~ relation ~ ' as totals') | int %}
        {% do plan.update(is_aborted=true) if plan.is_incremental and item_count != plan.properties.get('item_count') %}
        {% do plan.properties.update(item_count=item_count) %}
    {% endif %}
{% endmacro %}

{% macro record_refill_count(relation, plan) %}
    {% do plan.metrics.update(lists_refilled=query_row_count(relation)) if plan.is_incremental %}
{% endmacro %}

{% macro log_constant_ratings(relation, plan) %}
    {% if get_config('item_cf').similarity == 'pearson' and not query_row_count(relation) %}
        {% do log('Kindred: no item has neighbors, because pearson needs use_ratings and ratings that vary within an item.', info=true) %}
    {% endif %}
{% endmacro %}

{#- An ordered list aggregate takes about 140 bytes of DuckDB's memory per row. Each slice scans all rows, so past four their number grows slowly. -#}
{% macro count_history_slices(history) %}
    {% set slice_count = query_row_count(history) / 5000000 %}
    {{ return([slice_count, 2 * slice_count ** 0.5] | min) }}
{% endmacro %}
