{%- set cf = get_config('user_cf') %}
{{ enable_if(is_module_enabled('user_cf')) }}
{{ config(materialized='ephemeral', meta={
    'incremental_only': true,
    'previous_rows': 'stored_neighbors',
    'temp_tables': ['thresholds', 'changed_similarities', 'affected_users', 'repaired_lists', 'refilled_users'],
    'hooks': {'refilled_users': 'record_refill_count'},
}) }}

-- Updates the stored lists of unchanged users, whose similarities can differ only to changed users.
-- It returns each affected user's new entries, or one row without a neighbor. A rebuild has no stored lists.
with stored_neighbors as (
    select
        cast(null as int) as user_key,
        cast(null as int) as neighbor_key,
        cast(null as int) as rank,
        cast(null as double) as similarity,
        cast(null as int) as cnt12
    where false
),

changed_users as (
    select user_key from {{ ref('kindred', 'int_changed_users') }}
),

-- No unchanged user outside a full list ranks before its last entry.
thresholds as (
    select
        users.user_key,
        users.norm,
        coalesce(last_entry.similarity, {{ format_double(cf.min_similarity) }}) as threshold,
        last_entry.rank is not null as is_full,
        user_ids.user_id as last_neighbor_id
    from {{ ref('kindred', 'int_user_norms') }} as users
    left join stored_neighbors as last_entry on users.user_key = last_entry.user_key and last_entry.rank = {{ cf.neighbors }}
    left join {{ ref('kindred', 'user_ids') }} as user_ids on last_entry.neighbor_key = user_ids.user_key
    anti join changed_users on users.user_key = changed_users.user_key
),

unchanged_users as (
    select user_key, norm, threshold from thresholds
),

changed_candidates as (
    select user_key, user_id, norm
    from {{ ref('kindred', 'int_user_norms') }}
    where user_key in (select changed_users.user_key from changed_users)
),

changed_similarities as (
    select row_key as user_key, candidate_key as neighbor_key, score as similarity, support as cnt12
    from {{ top_k_similar(
        cf.similarity, cf.neighbors, entries=ref('kindred', 'int_sampled_likes'), rows='unchanged_users', candidates='changed_candidates',
        totals=ref('kindred', 'int_liked_item_count')
    ) }} as nearest
    where score > {{ format_double(cf.min_similarity) }}
),

affected_users as (
    select *
    from thresholds
    where user_key in (
        select changed_similarities.user_key from changed_similarities
        union all
        select stored_neighbors.user_key from stored_neighbors
        where stored_neighbors.neighbor_key in (select changed_users.user_key from changed_users)
    )
),

-- Remove the changed users from each list, and add them again with their new similarity.
entries as (
    select kept.user_key, kept.neighbor_key, kept.similarity, kept.cnt12, true as was_stored
    from stored_neighbors as kept
    anti join changed_users on kept.neighbor_key = changed_users.user_key
    where kept.user_key in (select affected_users.user_key from affected_users)
    union all
    select user_key, neighbor_key, similarity, cnt12, false as was_stored
    from changed_similarities
),

repaired_lists as (
    select *
    from (
        select
            entries.*,
            candidates.user_id as neighbor_id,
            cast(row_number() over (partition by entries.user_key order by entries.similarity desc, candidates.user_id asc) as int) as rank
        from entries
        inner join {{ ref('kindred', 'int_user_norms') }} as candidates on entries.neighbor_key = candidates.user_key
    ) as ranked
    where rank <= {{ cf.neighbors }}
),

-- A list that was full is exact if its last entry ranks at or before the previous one. Otherwise it is computed again.
refilled_users as (
    select affected_users.user_key
    from affected_users
    left join repaired_lists as last_entry on affected_users.user_key = last_entry.user_key and last_entry.rank = {{ cf.neighbors }}
    where affected_users.is_full and not coalesce(
        last_entry.was_stored or last_entry.similarity > affected_users.threshold or last_entry.neighbor_id <= affected_users.last_neighbor_id,
        false
    )
)

select
    affected_users.user_key,
    refilled_users.user_key is null as is_exact,
    repaired_lists.neighbor_key,
    repaired_lists.rank,
    repaired_lists.cnt12
from affected_users
left join refilled_users on affected_users.user_key = refilled_users.user_key
left join repaired_lists on affected_users.user_key = repaired_lists.user_key and refilled_users.user_key is null
