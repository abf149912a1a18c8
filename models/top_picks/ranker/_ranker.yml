# Each model is disabled until enable_if() in its SQL enables it.
models:
  - name: ranker_snapshots
    description: >
      The cutoffs of the log, in epoch microseconds, with a checksum of the events up to the latest.
      Snapshot 0 is served, and the others are for training.
    config: {enabled: false}
  - name: ranker_labels
    description: The items that a sample of users converted on after each training snapshot's cutoff.
    config: {enabled: false}
  - name: item_features
    description: Each item's popularity and repeat rate in each snapshot.
    config: {enabled: false}
  - name: item_graph
    description: How strongly liking one item predicts another. A node is 4 * item_key + snapshot, and a weight can be negative.
    config: {enabled: false}
  - name: ranker_users
    description: The users who count in each snapshot's item-level tables, which crawlers do not, with their number of likes.
    config: {enabled: false}
  - name: graph_candidates
    description: The candidates that the item graph reaches from each user's likes, in each snapshot.
    config: {enabled: false}
  - name: popular_candidates
    description: Each user's pinned and popular candidates in each snapshot, which keep every list full.
    config: {enabled: false}

  - {name: int_snapshot_events, config: {enabled: false}, description: "The events of each snapshot's users, with their age at its cutoff."}
  - {name: int_snapshot_interactions, config: {enabled: false}, description: "Each (user, item) up to a cutoff, for the item-level tables."}
  - {name: int_user_items, config: {enabled: false}, description: "The counts and ages of each scored user's events, by item."}
  - {name: int_ranker_features, config: {enabled: false}, description: "Each candidate's features."}
  - {name: int_candidate_items, config: {enabled: false}, description: "The items that can be candidates, with their rules."}
  - {name: int_excluded_candidates, config: {enabled: false}, description: "The pairs that must not be candidates."}
  - {name: int_candidate_count, config: {enabled: false}, description: "How many candidates the item graph supplies per user."}
  - {name: int_popular_pools, config: {enabled: false}, description: "The items by popularity, in one pool or in one per category."}
  - {name: int_ranker_candidates, config: {enabled: false}, description: "The candidates of all sources, each once."}
  - {name: int_stale_popular_users, config: {enabled: false}, description: "The users whose popular candidates a change in kindred_items can affect."}
  - {name: int_stale_graph_users, config: {enabled: false}, description: "The users whose graph candidates an incremental run recomputes."}
  - {name: int_stale_pick_users, config: {enabled: false}, description: "The users with a popular candidate whose row in kindred_items has changed."}
