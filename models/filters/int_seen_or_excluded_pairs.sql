{{ enable_if(is_input_configured('events')) }}
{{ config(materialized='ephemeral') }}

-- The items that are not recommended to a user: those already seen, and those in kindred_exclusions.
select user_key, item_key from {{ ref('kindred', 'history') }}
{%- if is_input_configured('exclusions') %}
union all
select user_key, item_key from {{ ref('kindred', 'exclusions') }}
{%- endif %}
