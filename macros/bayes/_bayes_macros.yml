macros:
  - name: select_term_counts
    description: The tokenizer, as a query with one row per key that has its terms and their frequencies.
  - name: aggregate_frequencies
    description: The columns of select_term_counts after `features`, as aggregates of one row per term.
  - name: select_term_rows
    description: A query that expands term counts into one row per term.
  - name: select_vectors
    description: The same, with each term's weight before idf.
  - name: pivot_slots
    description: Ten aggregates that put a column's values for a block of ten labels in one row.
  - name: get_slot_value
    description: One label's value from such a row.
  - name: bayes_label_term
    description: The part of a feature's weight for a label that depends on the label alone.
  - name: bayes_feature_term
    description: The part that depends on the feature alone.
  - name: bayes_log_ratio
    description: The part that depends on both. It is zero unless the label has the feature.
  - name: bayes_score_divisor
    description: A label's theta under normalize_theta, and otherwise 1.
  - name: bayes_selectivity
    description: How unevenly the labels use a feature.
  - name: select_calibration_signals
    description: A query that centers each document's scores and affinities.
  - name: fixed_point_sum
    description: An aggregate like exact_sum, at half the cost, for sums up to 2,048.
