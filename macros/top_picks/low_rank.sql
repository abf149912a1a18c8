{#-
    `links` with the low-rank term added to each strength, by udfs/kindred_udfs/low_rank.py.
    SQL cannot compute eigenvectors, so it subtracts three quarters of the link that popularity alone predicts.
-#}
{% macro apply_low_rank_correction(links, sampled_likes, items, rank) %}
    {%- set link = {'item_node': 'int32', 'neighbor_node': 'int32', 'rank': 'int32', 'strength': 'float64'} -%}
    {%- call call_kernel('low_rank', {'rank': rank}, {
        'links': {'from': links, 'columns': link},
        'likes': {'from': sampled_likes, 'columns': {'user_node': 'int32', 'item_node': 'int32', 'weight': 'float64'}},
        'items': {
            'from': '(select item_node, item_id, snapshot, user_count from ' ~ items ~ ')',
            'columns': {'item_node': 'int32', 'item_id': 'string', 'snapshot': 'int32', 'user_count': 'float64'},
        },
    }, link) %}
        select
            links.item_node,
            links.neighbor_node,
            links.rank,
            links.strength - 75e-2 * items.reach * neighbors.reach / totals.reach / sqrt(items.user_count * neighbors.user_count) as strength
        from {{ links }} as links
        inner join {{ items }} as items on links.item_node = items.item_node
        inner join {{ items }} as neighbors on links.neighbor_node = neighbors.item_node
        inner join (select snapshot, sum(reach) as reach from {{ items }} group by snapshot) as totals on items.snapshot = totals.snapshot
    {% endcall -%}
{% endmacro %}

{#- A hook of item_graph. -#}
{% macro log_missing_low_rank_term(relation, plan) %}
    {% do log('Kindred: on the sql engine, top_picks corrects its item graph for popularity only, without the low-rank term.', info=true) if get_engine() == 'sql' %}
{% endmacro %}
