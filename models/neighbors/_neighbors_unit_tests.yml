unit_tests:
  - name: equal_fractions_tie_and_rank_by_id
    description: 1 shared of 3 x 1 items equals 3 shared of 3 x 9. The user who shares 1 of 3 x 40 is under the threshold.
    model: neighbors
    overrides:
      vars: {kindred_events: unused, kindred_user_cf: {neighbors: 3}}
    given:
      - input: ref('kindred', 'int_sampled_likes')
        format: sql
        rows: select * from (values (1, 1), (1, 2), (1, 3), (2, 1), (3, 1), (3, 2), (3, 3), (4, 3)) as likes (user_key, item_key)
      - input: ref('kindred', 'int_user_norms')
        format: sql
        rows: select * from (values (1, 'a', 3), (2, 'z', 1), (3, 'm', 9), (4, 'b', 40)) as norms (user_key, user_id, norm)
      - {input: "ref('kindred', 'int_liked_item_count')", format: sql, rows: select 50 as item_count}
      - {input: "ref('kindred', 'int_changed_users')", format: sql, rows: select 0 as user_key}
      - input: ref('kindred', 'int_repaired_neighbors')
        format: sql
        rows: select 0 as user_key, false as is_exact, 0 as neighbor_key, 0 as rank, 0e0 as cnt12
    expect:
      rows:
        - {user_key: 1, neighbor_key: 3, rank: 1, cnt12: 3, cnt1: 3, cnt2: 9}
        - {user_key: 1, neighbor_key: 2, rank: 2, cnt12: 1, cnt1: 3, cnt2: 1}
        - {user_key: 2, neighbor_key: 1, rank: 1, cnt12: 1, cnt1: 1, cnt2: 3}
        - {user_key: 2, neighbor_key: 3, rank: 2, cnt12: 1, cnt1: 1, cnt2: 9}
        - {user_key: 3, neighbor_key: 1, rank: 1, cnt12: 3, cnt1: 9, cnt2: 3}
        - {user_key: 3, neighbor_key: 2, rank: 2, cnt12: 1, cnt1: 9, cnt2: 1}
