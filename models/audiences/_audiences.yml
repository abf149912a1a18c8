# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: item_audiences
    description: For a campaign, the users who are most likely to want each available item.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: item_id, entry: user_id, score: score}}
    columns:
      - {name: item_id, data_type: string, description: "The item whose list this is."}
      - {name: user_id, data_type: string, description: "A user to tell about it."}
      - {name: rank, data_type: int, description: "Position in the list, from 1."}
      - {name: score, data_type: double, description: "The user's decayed likes of the item and of its similar items."}
