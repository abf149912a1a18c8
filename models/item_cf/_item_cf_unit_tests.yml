# Each measure on vectors whose value is easy to derive by hand.
unit_tests:
  - name: cosine_of_rating_vectors
    description: (3, 4) and (5, 0) have a cosine of 15 / 25.
    model: item_neighbors
    overrides:
      vars: {kindred_events: unused, kindred_item_cf: {use_ratings: true}}
    given: &two_items
      - input: ref('kindred', 'int_item_cf_likes')
        format: sql
        rows: select * from (values (1, 1, 3e0), (1, 2, 4e0), (2, 1, 5e0), (3, 3, 1e0), (4, 4, 1e0)) as likes (item_key, user_key, rating)
      - &no_exclusions {input: "ref('kindred', 'user_sample_exclusions')", format: sql, rows: "select 0 as user_key, 0 as item_key"}
      - &item_ids
        input: ref('kindred', 'item_ids')
        format: sql
        rows: select * from (values (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')) as ids (item_key, item_id)
    expect:
      rows: [{item_key: 1, similarity: 0.6}, {item_key: 2, similarity: 0.6}]

  - name: cooccurrence_formula
    description: One user is shared.
    model: item_neighbors
    overrides:
      vars: {kindred_events: unused, kindred_item_cf: {similarity: cooccurrence}}
    given: *two_items
    expect:
      rows: [{item_key: 1, similarity: 1}, {item_key: 2, similarity: 1}]

  - name: tanimoto_formula
    description: 1 / (2 + 1 - 1).
    model: item_neighbors
    overrides:
      vars: {kindred_events: unused, kindred_item_cf: {similarity: tanimoto}}
    given: *two_items
    expect:
      rows: [{item_key: 1, similarity: 0.5}, {item_key: 2, similarity: 0.5}]

  - name: cityblock_formula
    description: 1 / (1 + 2 + 1 - 2).
    model: item_neighbors
    overrides:
      vars: {kindred_events: unused, kindred_item_cf: {similarity: cityblock}}
    given: *two_items
    expect:
      rows: [{item_key: 1, similarity: 0.5}, {item_key: 2, similarity: 0.5}]

  - name: loglikelihood_formula
    description: 1 - 1 / (1 + G), where G = 2 (ln 2 + ln 2/3 + 2 ln 4/3) for the table 1, 1, 0, 2.
    model: item_neighbors
    overrides:
      vars: {kindred_events: unused, kindred_item_cf: {similarity: loglikelihood}}
    given: *two_items
    expect:
      rows: [{item_key: 1, similarity: 0.633174580852}, {item_key: 2, similarity: 0.633174580852}]

  - name: euclidean_formula
    description: 1 / (1 + sqrt(2² + 4²)).
    model: item_neighbors
    overrides:
      vars: {kindred_events: unused, kindred_item_cf: {similarity: euclidean, use_ratings: true}}
    given: *two_items
    expect:
      rows: [{item_key: 1, similarity: 0.182743997632}, {item_key: 2, similarity: 0.182743997632}]

  - name: pearson_formula
    description: Centered, (1, 2, 3) and (1, 3, 2) are (-1, 0, 1) and (-1, 1, 0), with a cosine of 1 / 2.
    model: item_neighbors
    overrides:
      vars: {kindred_events: unused, kindred_item_cf: {similarity: pearson, use_ratings: true}}
    given:
      - input: ref('kindred', 'int_item_cf_likes')
        format: sql
        rows: |
          select * from (values (1, 1, 1e0), (1, 2, 2e0), (1, 3, 3e0), (2, 1, 1e0), (2, 2, 3e0), (2, 3, 2e0)) as likes (item_key, user_key, rating)
      - *no_exclusions
      - *item_ids
    expect:
      rows: [{item_key: 1, similarity: 0.5}, {item_key: 2, similarity: 0.5}]

  - name: item_score_is_the_sum_of_similarities
    model: item_based_recommendations
    overrides:
      vars: {kindred_events: unused, kindred_item_cf: {}, kindred_recipients: null}
    given: &likes_and_lists
      - input: ref('kindred', 'int_scored_likes')
        format: sql
        rows: select * from (values (1, 1, 2e0), (1, 2, 5e0)) as likes (user_key, item_key, weight)
      - input: ref('kindred', 'item_neighbors')
        format: sql
        rows: select * from (values (1, 3, 5e-1), (2, 3, 25e-2), (1, 4, 5e-1), (1, 2, 1e0)) as lists (item_key, neighbor_key, similarity)
      - input: ref('kindred', 'int_available_items')
        format: sql
        rows: select * from (values (2, 'b'), (3, 'c'), (4, 'd')) as ids (item_key, item_id)
      - {input: "ref('kindred', 'int_seen_or_excluded_pairs')", format: sql, rows: "select 1 as user_key, 2 as item_key"}
    expect:
      rows: [{item_key: 3, rank: 1, score: 2.25}, {item_key: 4, rank: 2, score: 1}]

  - name: predicted_rating_is_the_weighted_mean_of_at_least_two
    description: (2 / 2 + 5 / 4) / (1 / 2 + 1 / 4).
    model: item_based_recommendations
    overrides:
      vars: {kindred_events: unused, kindred_item_cf: {use_ratings: true}, kindred_recipients: null}
    given: *likes_and_lists
    expect:
      rows: [{item_key: 3, rank: 1, score: 3}]
