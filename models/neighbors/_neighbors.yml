# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: neighbors
    description: Each user's most similar other users, by the items that both like.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: user_id, entry: neighbor_id, score: similarity}}
    columns:
      - {name: user_id, data_type: string, description: "The user whose list this is."}
      - {name: neighbor_id, data_type: string, description: "A user with similar likes."}
      - {name: rank, data_type: int, description: "Place in the list, from 1. Equal similarities are ordered by neighbor_id."}
      - {name: similarity, data_type: double, description: "By default cnt12 / sqrt(cnt1 * cnt2). Always above min_similarity."}
      - {name: cnt12, data_type: int, description: "Items that both like. A hot item counts only if both are in its sample."}
      - {name: cnt1, data_type: int, description: "Items that the user likes."}
      - {name: cnt2, data_type: int, description: "Items that the neighbor likes."}

  - name: user_consumed
    description: What each user has seen, as one string for a serving layer to filter by.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: user_id, data_type: string, description: "The user.", data_tests: [kindred.unique_key]}
      - {name: item_count, data_type: int, description: "All the items that the user has seen, also those cut from the string."}
      - {name: consumed_items, data_type: string, description: "The latest seen items, newest first, joined by commas. In an id, % is %25 and a comma is %2C."}

  - name: item_sample_exclusions
    description: Likes that do not count toward cnt12, because their item has more than max_users_per_item users.
    config: {enabled: false}
  - name: int_sampled_likes
    description: The likes that count toward cnt12.
    config: {enabled: false}
  - name: int_user_norms
    description: Each user's id and number of likes.
    config: {enabled: false}
  - name: int_liked_item_count
    description: The number of liked items, for loglikelihood.
    config: {enabled: false}
  - name: int_changed_users
    description: In an incremental run, the users whose likes have changed.
    config: {enabled: false}
  - name: int_repaired_neighbors
    description: In an incremental run, the updated lists of unchanged users.
    config: {enabled: false}
