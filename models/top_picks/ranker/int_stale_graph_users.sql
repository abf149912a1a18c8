{%- set changed_items = {'changed_items': ['catalog']} if is_input_configured('items') else {} %}
{{ enable_if(is_module_enabled('top_picks')) }}
{{ config(materialized='ephemeral', meta={
    'incremental_only': true,
    'changed_keys': dict(changed_items, changed_users=['user_counts', 'exclusions', 'recipients']),
}) }}

-- The users whose own items or graph candidates can have changed while the snapshots have not.
{%- for name in ['exclusions', 'recipients'] if is_input_configured(name) %}
-- depends_on: {{ ref('kindred', name) }}
{%- endfor %}
with changed_users as (
    select user_key from {{ ref('kindred', 'user_counts') }}
)
{%- if changed_items %},

changed_items as (
    select item_key from {{ ref('kindred', 'catalog') }}
),

-- Each changed item, and each item that has an edge to one.
affected_items as (
    select item_key from changed_items
    union all
    select {{ decode_node_key('graph.item_node') }} as item_key
    from {{ ref('kindred', 'item_graph') }} as graph
    inner join changed_items on graph.neighbor_node = {{ encode_node('changed_items.item_key', 0) }}
)
{%- endif %}

select user_key from changed_users
{%- if changed_items %}
union all
select history.user_key from {{ ref('kindred', 'history') }} as history semi join affected_items using (item_key)
{%- endif %}
