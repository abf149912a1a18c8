{{ enable_if(is_module_enabled('clusters')) }}
{{ config(schema=none, tags='clusters', meta={'ids': {'user': 'user_ids'}, 'ignore_changes': ['user_ids', 'item_ids']}) }}

with likes as (
    select user_key, item_key
    from {{ ref('kindred', 'history') }}
    where is_liked
),

vectors as (
    select item_key, dimension, value
    from {{ get_state_relation('item_embeddings') }}
)

-- k-means on the mean vector of each user's likes.
select user_key, cluster_id
from {{ cluster_users(
    get_config('clusters'), likes='likes', vectors='vectors', user_ids=ref('kindred', 'user_ids'), item_ids=ref('kindred', 'item_ids')
) }} as clusters
