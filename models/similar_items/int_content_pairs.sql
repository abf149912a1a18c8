{%- set similar = get_config('similar_items') %}
{%- set k, cap = similar.recommendations, similar.max_per_category %}
{{ enable_if(is_module_enabled('similar_items') and is_input_configured('items')) }}
{{ config(materialized='ephemeral', meta={'temp_tables': ['short_lists', 'popular_ranks']}) }}

-- More candidates for the items in kindred_items whose behavior gives fewer than `recommendations`.
with behavior_lists as (
    {{ select_ranked_items(ref('kindred', 'int_behavior_pairs'), 'owner_key', ref('kindred', 'int_item_rules'), k, cap) }}
),

short_lists as (
    select catalog.item_key
    from {{ ref('kindred', 'catalog') }} as catalog
    anti join (select owner_key from behavior_lists where rank = {{ k }}) as full_lists on catalog.item_key = full_lists.owner_key
    where catalog.is_listed
),

skipped_pairs as (
    select item_key as owner_key, item_key from short_lists
    union all
    select owner_key, item_key from {{ ref('kindred', 'int_behavior_pairs') }}
    where owner_key in (select short_lists.item_key from short_lists)
),

owner_terms as (
    select item_key, term_key, weight from {{ ref('kindred', 'item_terms') }}
    where item_key in (select short_lists.item_key from short_lists)
),

postings as (
    select term_key, item_key, weight from {{ ref('kindred', 'item_terms') }} where is_candidate
),

text_pairs as (
    select row_key as owner_key, candidate_key as item_key, score as cosine
    from {{ top_k_scored(
        'sum', get_candidate_count(k, cap), weights='owner_terms', lists='postings', is_weighted=true,
        candidates=ref('kindred', 'int_available_items'), excluded='skipped_pairs'
    ) }} as top_k
),

-- Popular items complete any list. Under a cap, one spare per category replaces the list's own item.
fill_items as (
    select item_key, item_id, like_count
    from (
        select
            items.*,
            norms.like_count,
            row_number() over (partition by items.category order by norms.like_count desc, items.item_id asc) as category_rank
        from {{ ref('kindred', 'int_item_rules') }} as items
        inner join {{ ref('kindred', 'int_smoothed_norms') }} as norms on items.item_key = norms.item_key
        where items.is_listed or norms.like_count > 0
    ) as popular
    where category is null or category_rank <= {{ (cap or k) + 1 }}
),

popular_ranks as (
    select item_key, rank as fill_rank
    from ({{ select_with_rank('fill_items', 'like_count', ['item_id asc']) }}) as ranked
),

fill_pairs as (
    select short_lists.item_key as owner_key, popular_ranks.item_key, popular_ranks.fill_rank
    from short_lists
    cross join popular_ranks
    where popular_ranks.fill_rank <= {{ 2 * k + 1 if cap else k + 1 }}
)

-- Identical texts score as much as one shared user can, so content follows behavior.
select text_pairs.owner_key, text_pairs.item_key, text_pairs.cosine * norms.single_user_score as base_score, 0 as fill_rank
from text_pairs
inner join {{ ref('kindred', 'int_smoothed_norms') }} as norms on text_pairs.owner_key = norms.item_key
union all
select owner_key, item_key, 0e0 as base_score, fill_pairs.fill_rank
from fill_pairs
anti join skipped_pairs using (owner_key, item_key)
anti join text_pairs using (owner_key, item_key)
