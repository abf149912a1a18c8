macros:
  - name: recommend_for_items
    description: >-
      A query of (item_id, title, rank, score) for a visitor who is known only by the items in their basket. It merges those
      items' lists in similar_items and bought_together, and popular_items completes the result at a score of 0.
    arguments:
      - {name: item_ids, type: "list[string]", description: "The visitor's items, which the result leaves out. Unknown ids are ignored."}
      - {name: limit, type: integer, description: "The most rows to return."}
