# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: recommender_metrics
    description: How well each enabled method finds held-out likes, beside the popularity baseline. Means are over users.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: method, data_type: string, description: "A module's name, or popularity.", data_tests: [kindred.unique_key]}
      - {name: k, data_type: int, description: "The length of the lists."}
      - {name: recall, data_type: double, description: "Hits, over the user's held-out likes."}
      - {name: precision, data_type: double, description: "Hits, over k."}
      - {name: ndcg, data_type: double, description: "Hits discounted by log2(rank + 1), over a perfect list's."}
      - {name: map, data_type: double, description: "The precisions at the hits, summed, over the smaller of k and the held-out likes."}
      - {name: hit_rate, data_type: double, description: "The share of users with a hit."}
      - {name: coverage, data_type: double, description: "The share of the training items that is in any measured user's list."}
      - {name: users, data_type: int, description: "How many users have a held-out like. One with no list scores zero."}

  - name: evaluation_results
    description: Every evaluation so far, by task and method. Compare methods only within one evaluation and task.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: evaluated_at, data_type: timestamp, description: "The start of the run, in UTC."}
      - {name: settings, data_type: string, description: "The vars of the events, the evaluation and the methods, as JSON."}
      - name: task
        data_type: string
        description: new counts held-out items that the user had not seen, repeat those already seen, and all both.
        data_tests: [kindred.not_null]
      - {name: method, data_type: string, description: "A module's name, or a baseline: popularity or user_frequency."}
      - {name: k, data_type: int, description: "The length of the lists."}
      - {name: recall, data_type: double, description: "Hits, over the user's held-out items that count."}
      - {name: ndcg, data_type: double, description: "Hits discounted by log2(rank + 1), over a perfect list's."}
      - {name: ndcg_low, data_type: double, description: "The lower end of a 95% interval for ndcg."}
      - {name: ndcg_high, data_type: double, description: "Its upper end."}
      - {name: users, data_type: int, description: "Users with a training event and a held-out item that counts."}
      - {name: baseline, data_type: string, description: "The task's baseline method."}
      - {name: ndcg_gain, data_type: double, description: "ndcg less the baseline's."}
      - {name: ndcg_gain_low, data_type: double, description: "The lower end of a 95% interval for ndcg_gain, paired by user."}
      - {name: ndcg_gain_high, data_type: double, description: "Its upper end."}

  - name: held_out
    description: The pairs to be found.
    config: {enabled: false}
  - name: evaluated_lists
    description: Each method's lists, built by its own models from the training interactions.
    config: {enabled: false}
  - name: training_events
    description: The events as they would be stored without the held-out ones.
    config: {enabled: false}
  - name: int_sampled_holdout
    description: The likes that holdout_share draws.
    config: {enabled: false}
  - name: int_relevant_pairs
    description: The held-out pairs that count as hits.
    config: {enabled: false}
  - name: int_ideal_gains
    description: The discounted gain of a perfect list of each length.
    config: {enabled: false}
  - name: int_evaluated_methods
    description: The popularity baseline and each enabled method.
    config: {enabled: false}
  - name: int_task_metrics
    description: Recall and NDCG for each task, method and user.
    config: {enabled: false}
