# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: user_ids
    description: An integer key for each user.
    config: {enabled: false}
  - name: item_ids
    description: An integer key for each item.
    config: {enabled: false}
  - name: user_checksums
    description: The checksums by key. One that changes marks a user whose rows are to be read again.
    config: {enabled: false}
  - name: history
    description: The interactions within history_days, each marked as liked or only seen.
    config: {enabled: false}
  - name: user_counts
    description: How many items each user has seen, and likes.
    config: {enabled: false}

  - name: rejected_events
    description: Input rows that were skipped, and why.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: reason, data_type: string, description: "no user id, no item id, header row, unreadable event_time, unreadable rating or unreadable loaded_at.", data_tests: [kindred.not_null]}
      - {name: user_id, data_type: string, description: "The row's user, if it has one."}
      - {name: item_id, data_type: string, description: "The row's item, if it has one."}
      - {name: event_time, data_type: string, description: "The time as given."}
      - {name: rating, data_type: string, description: "The rating as given."}
      - {name: loaded_at, data_type: string, description: "The load mark as given."}
      - {name: row_count, data_type: bigint, description: "How many identical rows there were."}

  - name: event_batch_stats
    description: Counts and a checksum of the rows just read, by user. Bad input stops the run here.
    config: {enabled: false}
  - name: events
    description: Each distinct event. Under loaded_at, the only full history. A negative user_key holds guests.
    config: {enabled: false}
  - name: interactions
    description: One row per user and item, with its latest time and its rating.
    config: {enabled: false}
  - name: event_history
    description: The events within history_days, each marked as liked or not, and as a target event or not.
    config: {enabled: false}
