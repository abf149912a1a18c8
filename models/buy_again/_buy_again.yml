# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: buy_again
    description: The available items that each user has bought, in order of how likely another purchase is.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: user_id, entry: item_id, score: score}}
    columns:
      - {name: user_id, data_type: string, description: "The user to recommend to."}
      - {name: item_id, data_type: string, description: "An item on which the user has a target event."}
      - {name: title, data_type: string, description: "The title of item_id in kindred_items, if any."}
      - {name: rank, data_type: int, description: "Position in the list, from 1."}
      - {name: score, data_type: double, description: "The user's decayed count of purchase days, times the item's weight and boost."}
      - {name: event_count, data_type: int, description: "The user's target events on the item."}
      - {name: last_event_time, data_type: timestamp, description: "The latest of those events, in UTC."}
      - {name: expected_next_time, data_type: timestamp, description: "last_event_time plus the user's mean interval for the item, or else the item's. Null if nobody has bought it on two days."}

  - name: item_repeat_rates
    description: Each item's buyers and repeat purchases, up to the latest midnight.
    config: {enabled: false}
