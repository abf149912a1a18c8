{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(materialized='ephemeral') }}

-- The item graph supplies 100 candidates per user, or fewer to stay within 10 million rows.
select greatest({{ get_config('top_picks').recommendations }}, least(100, floor(1e7 / (max(user_count) + 1)))) as candidate_count
from {{ ref('kindred', 'ranker_snapshots') }}
