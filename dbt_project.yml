name: kindred
version: "0.2.0"
config-version: 2
require-dbt-version: [">=1.11.0", "<2.0.0"]
profile: kindred

# Point Kindred at your own data here. docs/settings.md lists every key.
# vars:
#   kindred_events: {from: ratings.csv, user_id: userId, item_id: movieId, event_time: timestamp}

flags:
  send_anonymous_usage_stats: false

clean-targets: [target, dbt_packages]

models:
  kindred:
    +materialized: stored
    +schema: state

seeds:
  kindred:
    +schema: state

on-run-start:
  - "{{ kindred.start_run() }}"

on-run-end:
  - "{{ kindred.finish_run() }}"
