{%- set cf = get_config('user_cf') %}
{{ enable_if(is_module_enabled('user_cf')) }}
{{ config(schema=none, tags='user_cf', meta={
    'key': 'user_key',
    'ids': {'user': 'user_ids', 'neighbor': 'user_ids'},
    'stale_keys': ['int_changed_users', 'int_repaired_neighbors'],
    'filtered': ['recomputed_users'],
    'streamed': ['nearest', 'counts', 'scored'],
    'compare_if': 'fits_single_block',
}) }}

-- depends_on: {{ ref('kindred', 'int_changed_users') }}
-- An incremental run repairs most stored lists. In a rebuild this is empty, so every list is computed.
with repaired_lists as (
    select * from {{ ref('kindred', 'int_repaired_neighbors') }} where is_exact
),

recomputed_users as (
    select user_key, users.norm, {{ format_double(cf.min_similarity) }} as threshold
    from {{ ref('kindred', 'int_user_norms') }} as users
    anti join repaired_lists using (user_key)
),

-- For each user, the others in order of similarity and then of id, with the number of likes that they share.
nearest as (
    select row_key as user_key, candidate_key as neighbor_key, rank, support as cnt12
    from {{ top_k_similar(
        cf.similarity, cf.neighbors, entries=ref('kindred', 'int_sampled_likes'), rows='recomputed_users',
        candidates=ref('kindred', 'int_user_norms'), totals=ref('kindred', 'int_liked_item_count')
    ) }} as top_k
    union all
    select user_key, neighbor_key, rank, cnt12
    from repaired_lists
),

counts as (
    select
        nearest.*,
        cast(user_norms.norm as double) as cnt1,
        cast(neighbor_norms.norm as double) as cnt2,
        (select cast(totals.item_count as double) from {{ ref('kindred', 'int_liked_item_count') }} as totals) as item_count
    from nearest
    inner join {{ ref('kindred', 'int_user_norms') }} as user_norms on nearest.user_key = user_norms.user_key
    inner join {{ ref('kindred', 'int_user_norms') }} as neighbor_norms on nearest.neighbor_key = neighbor_norms.user_key
),

scored as (
    select
        *,
        -- By default, cnt12 / sqrt(cnt1 * cnt2).
        {{ similarity(cf.similarity, 'cnt12', 'cnt1', 'cnt2', 'item_count') }} as similarity
    from counts
)

select
    user_key,
    neighbor_key,
    rank,
    similarity,
    cast(cnt12 as int) as cnt12,
    cast(cnt1 as int) as cnt1,
    cast(cnt2 as int) as cnt2
from scored
where similarity > {{ format_double(cf.min_similarity) }}
