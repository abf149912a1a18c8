# The macros that any model may call. A module's own are described beside them.
macros:
  - name: enable_if
    description: Turns the model on if `condition` holds. Its YAML has it off.
  - name: get_config
    description: "A var without its prefix, validated and with defaults: `get_config('user_cf').neighbors`. None for an input that is not set."
  - name: is_module_enabled
    description: Whether a module is enabled and has its input.
  - name: is_input_configured
    description: Whether an input's var is set, or the demo supplies it.
  - name: has_event_column
    description: Whether kindred_events names this optional column.
  - name: get_state_relation
    description: Like ref(), for an output's stored rows, which have integer keys in place of ids.
  - name: is_recipient
    description: A condition. True if the user with this key gets recommendations.
  - name: is_forgotten
    description: A condition. True if this user id is in kindred_forgotten_users.
  - name: top_k_similar
    description: >-
      A relation with the `k` most similar candidates of each row: row_key, candidate_key, rank, score (above zero) and support
      (the shared count or dot product). Equal scores are ordered by id. Relations are CTEs or refs, whose columns count by position.
    arguments:
      - {name: measure, type: string, description: "A measure of similarity()."}
      - {name: k, type: any, description: "The length of a list, or a scalar subquery for it."}
      - {name: entries, type: any, description: "The matrix: key, inner key, and a weight if `is_weighted`."}
      - {name: rows, type: any, description: "Whose lists to compute: key, norm (the sum of squared weights), lowest score to keep."}
      - {name: candidates, type: any, description: "Who can be in a list: key, id, norm."}
      - {name: is_weighted, type: bool, description: "Whether `entries` has weights."}
      - {name: totals, type: any, description: "For loglikelihood: one row with the number of inner keys."}
  - name: top_k_scored
    description: >-
      A relation with the `k` best candidates of each row of `weights` times `lists`: row_key, candidate_key, rank, score and
      support (the sum, or the mean's divisor; it breaks ties). Relations are CTEs or refs, whose columns count by position.
    arguments:
      - {name: formula, type: string, description: "sum, max, or mean of at least two terms."}
      - {name: k, type: any, description: "The length of a list, or a scalar subquery for it."}
      - {name: weights, type: any, description: "Row key, inner key, weight, and an integer label if `is_labelled`."}
      - {name: lists, type: any, description: "Inner key, candidate key, and a weight if `is_weighted`."}
      - {name: candidates, type: any, description: "Who can be in a list: key, id."}
      - {name: excluded, type: any, description: "Pairs to remove before the cut: row key, candidate key."}
      - {name: is_weighted, type: bool, description: "Whether `lists` has weights."}
      - {name: is_labelled, type: bool, description: "For sum: also return the label of the largest term, the lowest in a tie."}
  - name: call_kernel
    description: >-
      A relation that a Python kernel computes under the udf engine. The body of the call block is the sql engine's query.
      `inputs` maps each name to `from` and `columns`, and `returns` maps columns to Arrow types.
  - name: similarity
    description: A measure's formula over the shared count, both norms and the total. Dispatched, so a host can override it.
  - name: number_rows
    description: A relation with the rows of a CTE and a `row_index` from 1. Unlike row_number(), it is not a single task on Spark.
  - name: select_popular_fill
    description: A query for the popular items that extend each user's list to a length.
  - name: select_likes_beyond_sample
    description: A query for the likes outside a repeatable sample of each user's or item's.
  - name: exact_sum
    description: An aggregate. A sum of doubles that does not depend on their order.
  - name: round_score
    description: Rounds to twelve decimals, so that rounding error does not decide a rank.
  - name: format_double
    description: A number as a literal that both targets read as a double.
  - name: quote_string
    description: Any text as a literal.
  - name: max_by
    description: An aggregate. The value of the row that is greatest by a list of columns.
  - name: string_agg
    description: An aggregate. The first texts in a given order, joined by commas.
  - name: unnest_range
    description: In a select list, repeats the row for each integer from 1 to a limit.
  - name: to_epoch_microseconds
    description: A timestamp as an integer.
  - name: subtract_seconds
    description: A timestamp less a number of seconds.
