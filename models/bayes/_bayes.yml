# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: bayes_labels
    description: The labels that the model was trained on.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: label, data_type: string, description: "The label.", data_tests: [unique, not_null]}
      - {name: label_index, data_type: int, description: "Its position among the labels ordered as text, from 0."}
      - {name: documents, data_type: bigint, description: "Training documents with this label."}
      - {name: weight, data_type: double, description: "The summed weight of all features in them."}
      - {name: theta, data_type: double, description: "The summed magnitude of the label's complement weights, which normalize_theta divides its scores by."}

  - name: bayes_features
    description: The vocabulary, which is every feature of the training documents that pruning keeps.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: feature, data_type: string, description: "A term, or a feature's name.", data_tests: [unique, not_null]}
      - {name: documents, data_type: bigint, description: "Training documents that have it."}
      - {name: weight, data_type: double, description: "Its summed weight in them."}
      - {name: idf, data_type: double, description: "1 + ln(training documents / (documents + 1)), or 1 when weighting is counts."}

  - name: bayes_counts
    description: Each feature's weight in each label. Pairs that training never saw have no row.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: label, data_type: string, description: "The label."}
      - {name: feature, data_type: string, description: "The feature."}
      - {name: weight, data_type: double, description: "The feature's summed weight in the label's training documents."}

  - name: bayes_predictions
    description: The best label for each document that does not train.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: doc_id, data_type: string, description: "The document.", data_tests: [unique, not_null]}
      - name: predicted_label
        data_type: string
        description: The most probable label, the first as text in a tie. Null when the document has no known feature.
        data_tests:
          - relationships: {arguments: {to: "ref('kindred', 'bayes_labels')", field: label}}
      - {name: score, data_type: double, description: "That label's naive Bayes score. Not a probability: it grows with the document's length."}
      - {name: margin, data_type: double, description: "That score less the best other label's. Zero in a tie, and negative where calibration has changed the label."}
      - {name: label, data_type: string, description: "The document's own label, if it has one."}
      - {name: probability, data_type: double, description: "The calibrated probability that predicted_label is correct."}

  - name: bayes_label_probabilities
    description: The `top_labels` most probable labels of each document that has a prediction.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: doc_id, data_type: string, description: "The document.", data_tests: [not_null]}
      - {name: label, data_type: string, description: "A label.", data_tests: [not_null]}
      - {name: rank, data_type: int, description: "1 for the predicted label, then by descending probability."}
      - {name: probability, data_type: double, description: "The calibrated probability. Over all labels, a document's sum to 1.", data_tests: [not_null]}

  - name: bayes_review_queue
    description: Documents for a person to check, which are uncertain predictions and training documents whose label looks wrong.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: doc_id, data_type: string, description: "The document.", data_tests: [unique, not_null]}
      - name: reason
        data_type: string
        description: >
          low_confidence if the prediction is null or its probability is under `review_below`.
          suspected_mislabel if the other training documents predict a label other than this one's.
        data_tests:
          - accepted_values: {arguments: {values: [low_confidence, suspected_mislabel]}}
      - {name: label, data_type: string, description: "The document's own label, if it has one."}
      - {name: predicted_label, data_type: string, description: "The most probable label."}
      - {name: probability, data_type: double, description: "The probability of predicted_label."}
      - {name: rank, data_type: int, description: "From 1 within each reason, by ascending probability, or label_probability for a suspected mislabel."}
      - {name: label_probability, data_type: double, description: "For a suspected mislabel, the probability of the document's own label."}

  - name: bayes_reliability
    description: Accuracy by predicted probability, for the documents in bayes_confusion. One row per bin of 0.01 that has a document.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: threshold, data_type: double, description: "The bin's lowest probability.", data_tests: [unique, not_null]}
      - {name: documents, data_type: bigint, description: "Documents in the bin."}
      - {name: mean_probability, data_type: double, description: "Their mean probability."}
      - {name: accuracy, data_type: double, description: "The share of them that is predicted correctly."}
      - {name: routed_share, data_type: double, description: "The share of all documents whose probability is at least the threshold."}
      - {name: routed_accuracy, data_type: double, description: "The share of those that is predicted correctly."}
      - name: source
        data_type: string
        description: held_out for predicted documents that have a label. When there is none, leave_one_out, for training documents.
        data_tests:
          - accepted_values: {arguments: {values: [held_out, leave_one_out]}}

  - name: bayes_confusion
    description: How documents with a known label were classified.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: label, data_type: string, description: "The documents' own label."}
      - {name: predicted_label, data_type: string, description: "The label predicted. Null for documents with no known feature."}
      - {name: documents, data_type: bigint, description: "How many documents have this pair."}
      - name: source
        data_type: string
        description: held_out for predicted documents that have a label. When there is none, leave_one_out, for training documents.
        data_tests:
          - accepted_values: {arguments: {values: [held_out, leave_one_out]}}

  - name: bayes_metrics
    description: How good the predictions in bayes_confusion are. A null prediction counts as wrong.
    config: {enabled: false, contract: {enforced: true}}
    columns:
      - {name: metric, data_type: string, description: "accuracy or kappa (Cohen's) overall; precision, recall or f1 for a label."}
      - {name: label, data_type: string, description: "The label measured. Null for the overall metrics."}
      - {name: value, data_type: double, description: "The metric. Null where it would divide by zero."}
      - {name: documents, data_type: bigint, description: "Measured documents whose own label this is, or all of them."}
      - name: source
        data_type: string
        description: held_out for predicted documents that have a label. When there is none, leave_one_out, for training documents.
        data_tests:
          - accepted_values: {arguments: {values: [held_out, leave_one_out]}}

  - name: bayes_documents
    description: Every ingested document, with its text or features and a checksum that shows when they change.
    config: {enabled: false}
  - name: bayes_terms
    description: >
      One row per document that has a term, with its terms, their frequencies, and a hash of both that identifies copies.
      Only new and changed documents are tokenized.
    config: {enabled: false}
  - name: bayes_vectors
    description: Each term's weight in each document, before idf.
    config: {enabled: false}
  - name: bayes_label_feature_counts
    description: The training vectors summed by label and feature, before pruning and idf.
    config: {enabled: false}
  - name: bayes_log_ratios
    description: Each feature's counts in each label, and what it adds to the label's score and affinity, with ten labels to a row.
    config: {enabled: false}
  - name: bayes_sample
    description: The training documents that get leave-one-out scores, chosen by a hash of doc_id, with their term counts.
    config: {enabled: false}
  - name: int_refitted_labels
    description: Each label's totals without a sampled document and its copies.
    config: {enabled: false}
  - name: bayes_leave_one_out_scores
    description: Each sampled document's score and affinity for each label, from a model without that document and its copies.
    config: {enabled: false}
  - name: int_calibration_examples
    description: The signals that calibration is fitted on, for each distinct sampled document and each label.
    config: {enabled: false}
  - name: bayes_calibration
    description: The weights that turn a label's score and affinity into a logit, fitted on the leave-one-out scores.
    config: {enabled: false}
  - name: int_predicted_scores
    description: Each label's score and affinity for each document that does not train and has a known feature.
    config: {enabled: false}
  - name: bayes_posteriors
    description: The most probable labels of each predicted or sampled document, and a sampled document's own label.
    config: {enabled: false}
  - name: bayes_outcomes
    description: One row per predicted or sampled document, with its most probable label.
    config: {enabled: false}
