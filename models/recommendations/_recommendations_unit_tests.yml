unit_tests:
  - name: score_is_the_best_similarity_and_support_breaks_ties
    model: recommendations
    overrides:
      vars:
        kindred_events: unused
        kindred_user_cf: {}
        kindred_items: null
        kindred_exclusions: null
        kindred_recipients: null
    given:
      - input: ref('kindred', 'neighbors')
        format: sql
        rows: select * from (values (1, 2, 5e-1), (1, 3, 25e-2)) as lists (user_key, neighbor_key, similarity)
      - input: ref('kindred', 'history')
        format: sql
        rows: |
          select user_key, item_key, true as is_liked, 0 as event_time
          from (values (1, 1), (2, 1), (2, 2), (2, 3), (3, 3), (3, 4)) as likes (user_key, item_key)
      - input: ref('kindred', 'user_counts')
        format: sql
        rows: select * from (values (1, 1), (2, 3), (3, 2)) as counts (user_key, liked_count)
      - input: ref('kindred', 'item_ids')
        format: sql
        rows: select * from (values (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')) as ids (item_key, item_id)
      - input: ref('kindred', 'int_available_items')
        format: sql
        rows: select * from (values (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')) as ids (item_key, item_id)
      - {input: "ref('kindred', 'int_seen_or_excluded_pairs')", format: sql, rows: "select 1 as user_key, 1 as item_key"}
      - {input: "ref('kindred', 'int_stale_recipients')", format: sql, rows: select 0 as user_key}
    expect:
      rows:
        - {user_key: 1, item_key: 3, rank: 1, score: 0.5, support: 0.75}
        - {user_key: 1, item_key: 2, rank: 2, score: 0.5, support: 0.5}
        - {user_key: 1, item_key: 4, rank: 3, score: 0.25, support: 0.25}
