{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(materialized='ephemeral', meta={'filtered': ['pairs']}) }}

-- The pairs that kindred_top_picks.exclude and kindred_exclusions rule out. A pair can occur twice.
with pairs as (
    select snapshot, user_key, item_key from {{ ref('kindred', 'int_user_items') }} where is_excluded
    {%- if is_input_configured('exclusions') %}
    union all
    select 0 as snapshot, user_key, item_key from {{ ref('kindred', 'exclusions') }}
    {%- endif %}
)

select snapshot, user_key, item_key from pairs
