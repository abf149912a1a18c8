{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(materialized='ephemeral', meta={
    'filtered': ['graph_items', 'popular_items'],
    'sliced': ['graph_items', 'popular_items'],
    'slice_key': '(user_key // 1024)',
    'slice_count': 'count_user_slices',
}) }}

-- The first stage: the items that the ranker scores for each user, each once.
with graph_items as (
    select * from {{ ref('kindred', 'graph_candidates') }}
),

popular_items as (
    select * from {{ ref('kindred', 'popular_candidates') }}
),

other_items as (
    select snapshot, user_key, item_key from popular_items
    {%- if can_repeat_items() %}
    union
    select snapshot, user_key, item_key
    from {{ ref('kindred', 'int_user_items') }} as history
    {%- if is_input_configured('exclusions') %}
    anti join (select 0 as snapshot, user_key, item_key from {{ ref('kindred', 'exclusions') }}) as exclusions using (snapshot, user_key, item_key)
    {%- endif %}
    where history.is_liked and not history.is_excluded
    {%- endif %}
)

select graph_items.snapshot, graph_items.user_key, graph_items.item_key, graph_items.score / highest.score as graph_share, graph_items.because_of_key
from graph_items
inner join graph_items as highest on graph_items.snapshot = highest.snapshot and graph_items.user_key = highest.user_key and highest.rank = 1
union all
select snapshot, user_key, item_key, 0e0 as graph_share, null as because_of_key
from other_items
anti join graph_items using (snapshot, user_key, item_key)
