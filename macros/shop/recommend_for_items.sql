{#- _shop.yml describes the arguments. A host's model calls this, so it can call only macros that call no others by a bare name. -#}
{% macro recommend_for_items(item_ids, limit=20) %}
    {%- set item_ids = [item_ids] if item_ids is string or item_ids is integer else item_ids -%}
    {%- if item_ids is mapping or item_ids is not iterable or item_ids | reject('string') | reject('integer') | list -%}
        {%- do kindred.raise_error('recommend_for_items: item_ids must be a list of quoted strings, not `' ~ item_ids ~ '`.') -%}
    {%- elif limit is not integer or limit < 1 -%}
        {%- do kindred.raise_error('recommend_for_items: limit must be an integer from 1 up, not `' ~ limit ~ '`.') -%}
    {%- endif -%}
    with given_items as (
        select cast(null as string) as item_id where false
        {%- for item_id in item_ids %}
        union select {{ kindred.quote_string(item_id) }}
        {%- endfor %}
    ),

    scores as (
        select item_id, max(title) as title, {{ kindred.round_score(kindred.exact_sum('vote')) }} as score, max(popularity_rank) as popularity_rank
        from {{ ref('kindred', 'int_item_votes') }} as votes
        anti join given_items using (item_id)
        where source_id in (select given_items.item_id from given_items) or popularity_rank between 1 and {{ limit + item_ids | length }}
        group by item_id
    ),

    ranked as (
        select item_id, title, cast(row_number() over (order by score desc, case when score = 0 then popularity_rank end, item_id) as int) as rank, score
        from scores
    )

    select item_id, title, rank, score from ranked where rank <= {{ limit }} order by rank
{% endmacro %}
