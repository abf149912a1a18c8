{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(tags='top_picks', meta={
    'fixed_join_order': true,
    'key': 'user_key',
    'stale_keys': ['int_stale_graph_users'],
    'rebuild_on': ['ranker_snapshots', 'ranker_labels', 'item_features', 'item_graph'],
    'rebuild_above': {'share': 0.7, 'of': 'user_counts'},
    'temp_tables': ['labels', 'likes'],
    'streamed': ['scores'],
}) }}

-- depends_on: {{ ref('kindred', 'int_stale_graph_users') }}
-- Of equal terms the lowest label wins, so labels follow ids and not keys. A hash of the id splits the sort into 16 parts.
with labels as (
    select item_key, cast(16777216 * ascii(md5(item_id)) + row_number() over (partition by ascii(md5(item_id)) order by item_id) as int) as label
    from {{ ref('kindred', 'item_ids') }}
),

-- An event's weight falls with age to a floor. Liking a rare item says more than liking a common one.
likes as (
    select
        {{ encode_node('history.user_key', 'history.snapshot') }} as user_node,
        {{ encode_node('history.item_key', 'history.snapshot') }} as item_node,
        sqrt(history.events_90d + 2e-1 * history.event_count) / sqrt(sqrt(features.user_count)) as weight,
        labels.label
    from {{ ref('kindred', 'int_user_items') }} as history
    inner join {{ ref('kindred', 'item_features') }} as features on history.snapshot = features.snapshot and history.item_key = features.item_key
    inner join labels on history.item_key = labels.item_key
    where history.is_liked and features.user_count > 0
),

edges as (
    select graph.* from {{ ref('kindred', 'item_graph') }} as graph
    semi join (select distinct item_node from likes) as liked_items using (item_node)
),

items as (
    select {{ encode_node('item_key', 'snapshot') }} as item_node, item_id from {{ ref('kindred', 'int_candidate_items') }}
),

excluded_pairs as (
    select {{ encode_node('user_key', 'snapshot') }} as user_node, {{ encode_node('item_key', 'snapshot') }} as item_node
    from {{ ref('kindred', 'int_excluded_candidates') }}
),

sizes as (
    select candidate_count from {{ ref('kindred', 'int_candidate_count') }}
),

-- An item scores the sum of the edges that reach it from the user's likes.
scores as (
    select row_key as user_node, candidate_key as item_node, rank, score, label
    from {{ top_k_scored(
        'sum', '(select candidate_count from sizes)', weights='likes', lists='edges', is_weighted=true, is_labelled=true,
        candidates='items', excluded='excluded_pairs'
    ) }} as top_k
    where score > 0
)

select
    {{ decode_node_snapshot('scores.user_node') }} as snapshot,
    {{ decode_node_key('scores.user_node') }} as user_key,
    {{ decode_node_key('scores.item_node') }} as item_key,
    scores.rank,
    scores.score,
    labels.item_key as because_of_key
from scores
inner join labels on scores.label = labels.label
