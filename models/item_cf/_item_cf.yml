# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: item_neighbors
    description: Each item's most similar other items, as Mahout's ItemSimilarityJob finds them.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: item_id, entry: neighbor_id, score: similarity}}
    columns:
      - {name: item_id, data_type: string, description: "The item whose list this is."}
      - {name: neighbor_id, data_type: string, description: "A similar item."}
      - {name: rank, data_type: int, description: "Place in the list, from 1. Equal similarities are ordered by neighbor_id."}
      - {name: similarity, data_type: double, description: "The chosen measure's value. Always above zero."}

  - name: item_based_recommendations
    description: Unseen items that are similar to what a user likes, as Mahout's RecommenderJob finds them.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: user_id, entry: item_id, score: score}}
    columns:
      - {name: user_id, data_type: string, description: "The user to recommend to."}
      - {name: item_id, data_type: string, description: "The recommended item."}
      - {name: rank, data_type: int, description: "Place in the list, from 1."}
      - {name: score, data_type: double, description: "The summed similarity to the user's items; under use_ratings, the predicted rating."}

  - name: user_sample_exclusions
    description: Likes left out of item similarities, because their user has more than max_items_per_user.
    config: {enabled: false}
  - name: int_item_cf_likes
    description: The likes of the users who have at least min_items_per_user.
    config: {enabled: false}
  - name: int_scored_likes
    description: The likes from which each user's recommendations are scored, with their weights.
    config: {enabled: false}
