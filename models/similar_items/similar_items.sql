{%- set similar = get_config('similar_items') %}
{{ enable_if(is_module_enabled('similar_items')) }}
{{ config(schema=none, tags='similar_items', meta={
    'ids': {'item': 'item_ids', 'similar_item': 'item_ids'},
    'temp_tables': ['lists'] if is_input_configured('items') else [],
}) }}

with candidates as (
    select owner_key, item_key, base_score, 0 as fill_rank, 'behavior' as method, shared_user_count
    from {{ ref('kindred', 'int_behavior_pairs') }}
    {%- if is_input_configured('items') %}
    union all
    select owner_key, item_key, base_score, fill_rank, 'content' as method, 0 as shared_user_count
    from {{ ref('kindred', 'int_content_pairs') }}
    {%- endif %}
),

lists as (
    {{ select_ranked_items(
        'candidates', 'owner_key', ref('kindred', 'int_item_rules'), similar.recommendations, similar.max_per_category, ['score desc', 'fill_rank']
    ) }}
),

-- A content pair can have shared users too, though too few for behavior.
content_overlaps as (
    select lists.owner_key, lists.item_key, cast(count(*) as int) as shared_user_count
    from lists
    inner join {{ ref('kindred', 'int_similarity_likes') }} as owner_likes on lists.owner_key = owner_likes.item_key
    inner join {{ ref('kindred', 'int_similarity_likes') }} as likes on lists.item_key = likes.item_key and owner_likes.user_key = likes.user_key
    where lists.method = 'content' and {{ is_input_configured('items') }}
    group by lists.owner_key, lists.item_key
)

select
    lists.owner_key as item_key,
    lists.item_key as similar_item_key,
    lists.title,
    lists.rank,
    lists.score,
    lists.method,
    coalesce(content_overlaps.shared_user_count, lists.shared_user_count) as shared_user_count
from lists
left join content_overlaps on lists.owner_key = content_overlaps.owner_key and lists.item_key = content_overlaps.item_key
