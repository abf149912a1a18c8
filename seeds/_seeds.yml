seeds:
  - name: demo_events
    description: Made-up purchases, from scripts/make_demo_events.py.
    config: &only_in_the_demo
      enabled: >-
        {{ (project_name == 'kindred' and not (var('kindred_events', none) or var('kindred_documents', none)
        or var('kindred_features', none))) | as_bool }}
  - name: demo_items
    description: The made-up shop's titles, stock and categories.
    config: *only_in_the_demo
  - name: demo_friends
    description: Made-up friendships between customers who share a hobby.
    config: *only_in_the_demo
  - name: demo_documents
    description: The made-up shop's support tickets, from scripts/make_demo_documents.py.
    config: *only_in_the_demo
