# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: item_embeddings
    description: Each liked item's item2vec vector, one row per dimension. It is also the checkpoint that training continues from.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: item_id, data_type: string, description: "The item."}
      - {name: dimension, data_type: int, description: "Position in the vector, from 1."}
      - {name: value, data_type: double, description: "The vector's value there."}

  - name: user_clusters
    description: The taste group of each user who likes anything.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: user_id, data_type: string, description: "The user.", data_tests: [kindred.unique_key]}
      - {name: cluster_id, data_type: int, description: "The group, from 1. Numbers change from run to run."}

  - name: cluster_recommendations
    description: Unseen items that a user's cluster likes most.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: user_id, entry: item_id, score: score}}
    columns:
      - {name: user_id, data_type: string, description: "The user to recommend to."}
      - {name: item_id, data_type: string, description: "The recommended item."}
      - {name: rank, data_type: int, description: "Place in the list, from 1."}
      - {name: score, data_type: double, description: "The share of the cluster's users who like the item."}
