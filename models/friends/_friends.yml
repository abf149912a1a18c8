# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: friend_recommendations
    description: Unseen items that a user's friends like.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: user_id, entry: item_id, score: score}}
    columns:
      - {name: user_id, data_type: string, description: "The user to recommend to."}
      - {name: item_id, data_type: string, description: "The recommended item."}
      - {name: rank, data_type: int, description: "Place in the list, from 1."}
      - {name: score, data_type: double, description: "The summed trust of the friends who like the item."}

  - name: friend_links
    description: Whom each user follows, with the highest trust given.
    config: {enabled: false}
