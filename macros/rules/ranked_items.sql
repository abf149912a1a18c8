{#- Merchandising rules. _rules.yml describes the arguments. -#}

{% macro select_ranked_items(candidates, owner, items, k, max_per_category=none, order=['score desc']) -%}
    {%- set boosted -%}
        (
            select candidates.*, items.item_id, items.title, items.category, {{ round_score('candidates.base_score * items.boost') }} as score
            from {{ candidates }} as candidates
            inner join {{ items }} as items on candidates.item_key = items.item_key
        )
    {%- endset -%}
    {{ select_capped_lists(boosted, owner, k, max_per_category, order) }}
{%- endmacro %}

{#- Each owner's first `k` rows of `scores`, with `rank`. Rows beyond their category's limit are dropped, unless `is_exempt` holds. -#}
{% macro select_capped_lists(scores, owner, k, max_per_category, order, is_exempt='false') -%}
    {%- set ordering = (order + ['item_id']) | join(', ') -%}
    select * from (
        select *, cast(row_number() over (partition by {{ owner }} order by {{ ordering }}) as int) as rank
        from (
            select *{{ ', row_number() over (partition by ' ~ owner ~ ', category order by ' ~ ordering ~ ') as category_rank' if max_per_category }}
            from {{ scores }} as scores
        ) as categorized
        {{ 'where category is null or ' ~ is_exempt ~ ' or category_rank <= ' ~ max_per_category if max_per_category }}
    ) as ranked
    where rank <= {{ k }}
{%- endmacro %}

{#- How many candidates a list of `k` needs. The rules reorder and remove some, so under a rule it needs more. -#}
{% macro get_candidate_count(k, max_per_category) %}
    {% set has_boost = 'boost' in (get_config('items') or {'columns': {}}).columns %}
    {{ return([10 * k, 500] | max if max_per_category or has_boost else k) }}
{% endmacro %}
