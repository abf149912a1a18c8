unit_tests:
  - name: bayes_confusion_keeps_null_predictions_and_drops_unmeasured_documents
    model: bayes_confusion
    given:
      - input: ref('kindred', 'bayes_outcomes')
        format: sql
        rows: |
          select * from (
            values ('billing', 'billing', 'held_out'), ('billing', 'billing', 'held_out'), ('billing', null, 'held_out'), (null, 'billing', null)
          ) as outcomes (label, predicted_label, source)
    expect:
      rows:
        - {label: billing, predicted_label: billing, documents: 2}
        - {label: billing, predicted_label: null, documents: 1}

  - name: bayes_balanced_weights_are_root_shares_of_the_document
    model: bayes_vectors
    overrides:
      vars: {kindred_documents: unused, kindred_features: null, kindred_bayes: {weighting: balanced}}
    given:
      - input: ref('kindred', 'bayes_terms')
        format: sql
        rows: |
          select
            cast(1 as bigint) as doc_key, 'x' as label, true as is_training,
            'a' as features, array_agg(4) as frequencies, 64e0 as total_frequency
    expect:
      rows:
        - {feature: a, weight: 0.25}

  - name: bayes_reliability_accumulates_from_the_highest_threshold
    model: bayes_reliability
    given:
      - input: ref('kindred', 'bayes_outcomes')
        format: sql
        rows: |
          select *, 'a' as label, 'held_out' as source
          from (values ('a', 1e0), ('a', 5e-1), ('b', 5e-1), (null, null)) as outcomes (predicted_label, probability)
    expect:
      rows:
        - {threshold: 0.99, documents: 1, mean_probability: 1, accuracy: 1, routed_share: 0.25, routed_accuracy: 1}
        - {threshold: 0.5, documents: 2, mean_probability: 0.5, accuracy: 0.5, routed_share: 0.75, routed_accuracy: 0.6666666666666666}

  - name: bayes_metrics_count_a_null_prediction_as_wrong
    model: bayes_metrics
    given:
      - input: ref('kindred', 'bayes_confusion')
        rows:
          - {label: billing, predicted_label: billing, documents: 2}
          - {label: returns, predicted_label: null, documents: 1}
          - {label: returns, predicted_label: sizing, documents: 1}
    expect:
      rows:
        - {metric: accuracy, label: null, documents: 4, value: 0.5}
        - {metric: kappa, label: null, documents: 4, value: 0.3333333333333333}
        - {metric: precision, label: billing, documents: 2, value: 1}
        - {metric: recall, label: billing, documents: 2, value: 1}
        - {metric: f1, label: billing, documents: 2, value: 1}
        - {metric: precision, label: returns, documents: 2, value: null}
        - {metric: recall, label: returns, documents: 2, value: 0}
        - {metric: f1, label: returns, documents: 2, value: 0}
        - {metric: precision, label: sizing, documents: 0, value: 0}
        - {metric: recall, label: sizing, documents: 0, value: null}
        - {metric: f1, label: sizing, documents: 0, value: 0}
