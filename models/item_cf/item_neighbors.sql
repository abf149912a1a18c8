{%- set cf = get_config('item_cf') %}
{%- set weight = get_measure_weight(cf.similarity, 'rating', 'mean_rating') if cf.use_ratings else none %}
{{ enable_if(is_module_enabled('item_cf')) }}
{{ config(schema=none, tags='item_cf', meta={
    'ids': {'item': 'item_ids', 'neighbor': 'item_ids'},
    'temp_tables': ['item_norms'] + (['item_means'] if cf.similarity == 'pearson' else []),
    'hooks': {'item_means': 'log_constant_ratings'},
}) }}

-- Popular items change every hour, and with them nearly every list, so any change recomputes all lists.
with likes as (
    select item_key, user_key, all_likes.rating
    from {{ ref('kindred', 'int_item_cf_likes') }} as all_likes
    anti join {{ ref('kindred', 'user_sample_exclusions') }} using (user_key, item_key)
),

-- Pearson's correlation centers the ratings, and needs them to vary.
item_means as (
    select item_key, {{ exact_sum('rating') }} / count(*) as mean_rating
    from likes
    group by item_key
    having min(rating) < max(rating) and {{ cf.use_ratings }}
),

entries as (
    select item_key, user_key{{ ', ' ~ weight ~ ' as weight' if weight }}
    from likes
    {{ 'inner join item_means using (item_key)' if cf.similarity == 'pearson' }}
),

item_norms as (
    select norms.item_key, item_ids.item_id, norms.norm
    from (
        select item_key, {{ exact_sum('weight * weight') if weight else 'count(*)' }} as norm
        from entries
        group by item_key
    ) as norms
    inner join {{ ref('kindred', 'item_ids') }} as item_ids on norms.item_key = item_ids.item_key
),

thresholds as (
    select item_key, norm, {{ format_double(cf.min_similarity or 0) }} as threshold
    from item_norms
),

totals as (
    select count(distinct user_key) as user_count from likes
)

-- The similarity of each pair of items with a user in common.
select
    row_key as item_key,
    candidate_key as neighbor_key,
    rank,
    score as similarity
from {{ top_k_similar(
    cf.similarity, cf.neighbors, entries='entries', rows='thresholds', candidates='item_norms', is_weighted=weight is not none, totals='totals'
) }} as top_k
