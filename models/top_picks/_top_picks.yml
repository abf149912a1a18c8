# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: top_picks
    description: The list to serve. Every user has a full one, for as long as there are items left to show.
    config: {enabled: false, contract: {enforced: true}}
    data_tests:
      - kindred.ranked_lists: {arguments: {owner: user_id, entry: item_id, score: score, is_pinned: "method = 'pinned'"}}
    columns:
      - {name: user_id, data_type: string, description: "The user to recommend to."}
      - {name: item_id, data_type: string, description: "The recommended item."}
      - {name: title, data_type: string, description: "The item's title in kindred_items, if any."}
      - {name: rank, data_type: int, description: "Position in the list, from 1."}
      - {name: score, data_type: double, description: "The item's boost times exp(the weighted sum of its features). Orders one user's list, except for pinned rows; not comparable between users."}
      - {name: method, data_type: string, description: "The row's source, the first that applies of: pinned, repeat, item_graph, popularity."}
      - {name: because_of, data_type: string, description: "For item_graph, the id of the liked item that adds most to the graph's score. Otherwise null."}
      - {name: is_repeat, data_type: boolean, description: "Whether the user has an event on the item.", data_tests: [kindred.not_null]}

  - name: ranker_weights
    description: The weight of each feature in the score of top_picks.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: ranker, data_type: string, description: "The table that the weight applies to.", data_tests: [kindred.not_null]}
      - {name: feature, data_type: string, description: "The feature's name.", data_tests: [kindred.unique_key]}
      - {name: weight, data_type: double, description: "What one unit of the feature adds to the logarithm of the score.", data_tests: [kindred.not_null]}
      - {name: is_learned, data_type: boolean, description: "True if fitted to the event log, false if built in.", data_tests: [kindred.not_null]}
      - {name: description, data_type: string, description: "The feature's definition."}
      - {name: event_type, data_type: string, description: "The event type that a feature own_type_N_events counts. Otherwise null."}

  - name: popular_items
    description: The available items that most users liked in the last popular_days, completed to 100 with older items. Show these to an unknown user.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: item_id, data_type: string, description: "The item.", data_tests: [kindred.unique_key]}
      - {name: rank, data_type: int, description: "Place in the list, from 1. Equal counts are ordered by item_id; counts of 0 first by all-time likes.", data_tests: [kindred.unique_key]}
      - {name: user_count, data_type: int, description: "How many users liked it in the period."}

  - name: item_popularity
    description: Each item's likes, in all and in the last popular_days.
    config: {enabled: false}
  - name: int_recent_history
    description: The history, with each interaction marked as recent or not.
    config: {enabled: false}
  - name: int_popularity_ranking
    description: The available items in order of popularity.
    config: {enabled: false}
