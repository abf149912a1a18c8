macros:
  - name: open_input
    description: >-
      Inspects an input, and only reads. Returns `rows`, a subquery with the input's `where` applied and its columns under
      Kindred's names, unparsed; `names`, `types` and `type_categories` by column; `location`; `config`; `file_count`, which
      is none for a table and on Spark; and `state`, to store with the rows. Call it first from a stored model: dbt omits
      the errors of an ephemeral model from its summary.
    arguments:
      - {name: name_or_config, type: any, description: "A name such as `events`, or a result of build_input_config(). With the key `may_lack`, those columns may be missing. With `row_id_prefix`, `rows` also has a generated `row_id`."}
      - {name: stored_state, type: "optional[dict[string, any]]", description: "The `state` of an earlier run: its inferred formats and file signatures."}
      - {name: skip_unchanged_files, type: bool, description: "On DuckDB, leaves out the files whose signature is in `stored_state`."}
      - {name: location, type: "optional[string]", description: "Replaces the rendered `from`."}
      - {name: scope, type: "optional[dict[string, any]]", description: "A `lower_bound` and its `watermark_type`. Formats are inferred from the rows at or above it."}

  - name: get_input_fingerprint
    description: Text that changes with the path, size or modification time of any file of an input. None for a table or view.
    arguments:
      - {name: name_or_config, type: any, description: "As for open_input."}
      - {name: location, type: "optional[string]", description: "Replaces the rendered `from`."}

  - name: parse_column
    description: An expression for one column of `input.rows`, selected under the alias `input_rows`. Null where the value is unreadable.
    arguments:
      - {name: input, type: "dict[string, any]", description: "A result of open_input."}
      - {name: column, type: string, description: "Kindred's name for the column."}
      - {name: value_type, type: string, description: "id, number, timestamp, boolean or text."}
