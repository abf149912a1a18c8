{%- set similar = get_config('similar_items') %}
{{ enable_if(is_module_enabled('similar_items')) }}
{{ config(materialized='ephemeral', meta={'temp_table': true}) }}

-- A pair must score more than one shared user could.
with thresholds as (
    select item_key, norm, single_user_score * (1 + 1e-9) as threshold
    from {{ ref('kindred', 'int_smoothed_norms') }}
    where like_count > 1
),

candidates as (
    select norms.item_key, items.item_id, norms.norm
    from {{ ref('kindred', 'int_smoothed_norms') }} as norms
    inner join {{ ref('kindred', 'int_available_items') }} as items on norms.item_key = items.item_key
    where norms.like_count > 1
)

select row_key as owner_key, candidate_key as item_key, score as base_score, cast(support as int) as shared_user_count
from {{ top_k_similar(
    'cosine', get_candidate_count(similar.recommendations, similar.max_per_category),
    entries=ref('kindred', 'int_similarity_likes'), rows='thresholds', candidates='candidates'
) }} as top_k
