macros:
  - name: select_ranked_items
    description: >-
      A query for each owner's best `k` available candidates, after `boost` and `max_per_category`. It returns the columns of
      `candidates`, and item_id, title, category, score (base_score times boost) and rank. The next candidate replaces one
      that the cap removes, so pass get_candidate_count() candidates for each owner.
    arguments:
      - {name: candidates, type: string, description: "A relation with the owner column, item_key and a base_score that is not negative."}
      - {name: owner, type: string, description: "The column that identifies a list."}
      - {name: items, type: relation, description: "The model int_item_rules."}
      - {name: k, type: integer, description: "The length of a list."}
      - {name: max_per_category, type: "optional[integer]", description: "The most items of one category in a list. Items with a null category are not capped."}
      - {name: order, type: "list[string]", description: "The sort keys, before item_id."}
