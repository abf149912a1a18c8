{{ config(enabled=is_input_configured('events')) }}

-- Recommendations for a visitor who is known only by the items in their basket.
-- dbt show --select recommend_for_items --vars '{item_ids: ["7", "0042"], limit: 5}'
{{ recommend_for_items(var('item_ids', []), var('limit', 20)) }}
