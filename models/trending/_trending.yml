# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: trending_items
    description: The available items whose buyers have grown the most against their own baseline, overall and by category.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: "coalesce('category ' || category, 'overall')", entry: item_id, score: score}}
    columns:
      - {name: category, data_type: string, description: "The category whose list this is. Null for the overall list."}
      - {name: item_id, data_type: string, description: "A trending item."}
      - {name: title, data_type: string, description: "The title of item_id in kindred_items, if any."}
      - {name: rank, data_type: int, description: "Position in the list, from 1."}
      - {name: score, data_type: double, description: "(recent_count + 5) / (expected_count + 5), times boost."}
      - {name: recent_count, data_type: int, description: "The users and guests' baskets with a target event on the item in the last `days`."}
      - {name: expected_count, data_type: double, description: "The mean of that count over the 4 periods before."}
