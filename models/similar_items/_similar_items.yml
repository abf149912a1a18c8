# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: similar_items
    description: For a product page, the available items that are most similar to each item.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: item_id, entry: similar_item_id, score: score}}
    columns:
      - {name: item_id, data_type: string, description: "The item whose list this is. It may be unavailable."}
      - {name: similar_item_id, data_type: string, description: "A similar item."}
      - {name: title, data_type: string, description: "The title of similar_item_id in kindred_items, if any."}
      - {name: rank, data_type: int, description: "Position in the list, from 1."}
      - {name: score, data_type: double, description: "The similarity, times boost. Zero for a popular item that only completes the list."}
      - {name: method, data_type: string, description: "behavior for a pair with enough shared users; otherwise content."}
      - {name: shared_user_count, data_type: int, description: "How many users like both items."}

  - name: item_terms
    description: The TF-IDF weights of the terms in each item's title, description and category.
    config: {enabled: false}
  - name: int_similarity_likes
    description: The likes from which similar_items is computed.
    config: {enabled: false}
  - name: int_behavior_pairs
    description: Each item's most similar items by shared users.
    config: {enabled: false}
  - name: int_smoothed_norms
    description: Each item's user count, as the cosine of similar_items uses it.
    config: {enabled: false}
  - name: int_content_pairs
    description: The candidates that complete short lists, by text and then by popularity.
    config: {enabled: false}
  - name: int_item_votes
    description: The vote that each item in a visitor's basket gives to other items, and the popular items.
    config: {enabled: false}
