# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: recommendations
    description: Items that a user's neighbors like and the user has not seen.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: user_id, entry: item_id, score: score}}
    columns:
      - {name: user_id, data_type: string, description: "The user to recommend to."}
      - {name: item_id, data_type: string, description: "The recommended item."}
      - {name: rank, data_type: int, description: "Place in the list, from 1: by score, then support, then item_id."}
      - {name: score, data_type: double, description: "The highest similarity among the neighbors who like the item, or their sum if the score setting is sum."}
      - {name: support, data_type: double, description: "The sum of those neighbors' similarities."}

  - name: int_stale_recipients
    description: In an incremental run, the users whose recommendations are written again.
    config: {enabled: false}
