{%- set cf = get_config('user_cf') %}
{{ config(enabled=is_module_enabled('user_cf'), tags='user_cf') }}

-- Computes twenty users' neighbors and recommendations from scratch, and returns the stored rows that differ.
-- Each run draws other users.
with sampled_users as (
    select user_key from {{ ref('kindred', 'user_ids') }} order by md5(user_id || '{{ invocation_id }}') limit 20
),

likes as (
    select user_key, item_key, event_time from {{ ref('kindred', 'history') }} where is_liked
),

norms as (
    select user_key, cast(count(*) as double) as norm from likes group by user_key
),

counted_likes as (
    select user_key, item_key from likes
    except
    select user_key, item_key from {{ ref('kindred', 'item_sample_exclusions') }}
),

pairs as (
    select user_likes.user_key, other_likes.user_key as other_key, cast(count(*) as double) as cnt12
    from counted_likes as user_likes
    inner join counted_likes as other_likes on user_likes.item_key = other_likes.item_key and user_likes.user_key != other_likes.user_key
    where user_likes.user_key in (select sampled_users.user_key from sampled_users)
    group by user_likes.user_key, other_likes.user_key
),

scored as (
    select
        pairs.user_key,
        pairs.other_key,
        user_ids.user_id as other_id,
        {{ similarity(cf.similarity, 'pairs.cnt12', 'user_norms.norm', 'other_norms.norm', 'totals.item_count') }} as score
    from pairs
    inner join norms as user_norms on pairs.user_key = user_norms.user_key
    inner join norms as other_norms on pairs.other_key = other_norms.user_key
    inner join {{ ref('kindred', 'user_ids') }} as user_ids on pairs.other_key = user_ids.user_key
    cross join (select cast(count(distinct likes.item_key) as double) as item_count from likes) as totals
),

ranked as (
    select *, row_number() over (partition by user_key order by score desc, other_id asc) as rank
    from scored
    where score > {{ format_double(cf.min_similarity) }}
),

neighbor_weights as (
    select user_key, other_key, score from ranked where rank <= {{ cf.neighbors }} and {{ is_recipient('user_key') }}
),

recent_likes as (
    select user_key, item_key
    from (
        select
            likes.user_key,
            likes.item_key,
            row_number() over (partition by likes.user_key order by likes.event_time desc, item_ids.item_id asc) as recency_rank
        from likes
        inner join {{ ref('kindred', 'item_ids') }} as item_ids on likes.item_key = item_ids.item_key
        where likes.user_key in (select neighbor_weights.other_key from neighbor_weights)
    ) as ordered
    where recency_rank <= {{ cf.recent_items }}
),

both_versions as (
    select 'neighbors' as output_name, user_key, other_key, rank, score from ranked
    where rank <= {{ cf.neighbors }}
    union all
    select 'neighbors' as output_name, user_key, neighbor_key, rank, similarity from {{ get_state_relation('neighbors') }}
    where user_key in (select sampled_users.user_key from sampled_users)
    union all
    select 'recommendations' as output_name, row_key, candidate_key, rank, support
    from {{ top_k_scored(
        cf.score, cf.recommendations, weights='neighbor_weights', lists='recent_likes',
        candidates=ref('kindred', 'int_available_items'), excluded=ref('kindred', 'int_seen_or_excluded_pairs')
    ) }} as expected
    union all
    select 'recommendations' as output_name, user_key, item_key, rank, support from {{ get_state_relation('recommendations') }}
    where user_key in (select sampled_users.user_key from sampled_users)
)

select output_name, user_key, other_key, rank
from both_versions
group by output_name, user_key, other_key, rank
having count(*) != 2 or max(score) - min(score) > 1e-9
