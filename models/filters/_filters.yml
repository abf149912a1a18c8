# Each model is off until enable_if() in its SQL turns it on.
models:
  - name: catalog
    description: The title, availability, category and rules of every item.
    config: {enabled: false}
  - name: exclusions
    description: Pairs of user and item that are never recommended.
    config: {enabled: false}
  - name: recipients
    description: The only users who get recommendations.
    config: {enabled: false}
  - name: int_available_items
    description: The items that can be recommended.
    config: {enabled: false}
  - name: int_seen_or_excluded_pairs
    description: The pairs of user and item that are seen or excluded.
    config: {enabled: false}
  - name: int_item_rules
    description: The available items, each with its title, category, boost and pinned rank.
    config: {enabled: false}
