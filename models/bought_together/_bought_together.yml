# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: bought_together
    description: For a cart, the available items that are bought in the same basket as each item.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: item_id, entry: paired_item_id, score: score}}
    columns:
      - {name: item_id, data_type: string, description: "The item whose list this is. It may be unavailable."}
      - {name: paired_item_id, data_type: string, description: "An item bought with it."}
      - {name: title, data_type: string, description: "The title of paired_item_id in kindred_items, if any."}
      - {name: rank, data_type: int, description: "Position in the list, from 1."}
      - {name: score, data_type: double, description: "The baskets with both items, weighted toward recent and small ones, times boost."}
      - {name: basket_count, data_type: int, description: "How many baskets have both items."}
      - {name: confidence, data_type: double, description: "The share of the baskets with item_id that also have paired_item_id."}
      - {name: lift, data_type: double, description: "confidence, divided by the share of all baskets that have paired_item_id."}

  - name: int_basket_lines
    description: One row per basket and item, with the basket's weights.
    config: {enabled: false}
