{{ enable_if(is_module_enabled('evaluation')) }}
{{ config(materialized='ephemeral', meta={'hooks': {'relevant_pairs': 'validate_relevant_pairs'}}) }}

-- The held-out pairs that count as hits.
with relevant_pairs as (
    select user_key, item_key
    from {{ ref('kindred', 'held_out') }}
    where is_relevant and {{ is_recipient('user_key') }}
)

select user_key, item_key from relevant_pairs
