sources:
  - name: kindred
    description: What Kindred writes about itself, after its models have run.
    schema: "{{ (var('kindred_runtime', none) or {}).get('schema') or target.schema }}"
    tables:
      - name: run_log
        identifier: >-
          {% set prefix = (var('kindred_runtime', none) or {}).get('prefix') -%}
          {{ prefix if prefix is string else '' if project_name == 'kindred' else 'kindred_' }}run_log
        description: One row for each run that reached a Kindred model.
        config:
          enabled: &is_in_use >-
            {{ (project_name == 'kindred' or [var('kindred_events', none), var('kindred_documents', none),
            var('kindred_features', none)] != [none, none, none]) | as_bool }}
          loaded_at_field: started_at
          freshness:
            filter: status = 'success'
            warn_after: {count: 3, period: hour}
        columns:
          - {name: run_id, data_type: string, description: "dbt's invocation id."}
          - {name: started_at, data_type: timestamp, description: "When the run began, in UTC."}
          - {name: seconds, data_type: double, description: "How long it took."}
          - {name: status, data_type: string, description: "success, or failed if a Kindred model failed or was skipped."}
          - {name: engine, data_type: string, description: "udf or sql, or none if no top-K product was needed."}
          - {name: rows_read, data_type: bigint, description: "Event rows read, those read again included."}
          - {name: rows_rejected, data_type: bigint, description: "Those of them that were skipped. See rejected_events."}
          - {name: users_changed, data_type: bigint, description: "Users whose history changed."}
          - {name: lists_refilled, data_type: bigint, description: "Other users whose neighbors were found again from scratch."}
          - {name: tables_written, data_type: bigint, description: "Stored tables whose rows were written."}
      - name: table_status
        identifier: >-
          {% set prefix = (var('kindred_runtime', none) or {}).get('prefix') -%}
          {{ prefix if prefix is string else '' if project_name == 'kindred' else 'kindred_' }}table_status
        description: When each output was built, and from which input.
        config: {enabled: *is_in_use}
        columns:
          - {name: table_name, data_type: string, description: "The output."}
          - {name: built_at, data_type: timestamp, description: "The start of the run that last wrote its rows, in UTC."}
          - {name: watermark, data_type: string, description: "The loaded_at up to which it reflects its input. Without loaded_at, the latest event_time."}

exposures:
  - name: recommendations_dashboard
    label: Recommendations dashboard (an example)
    type: dashboard
    description: Stands in for a dashboard of yours. `dbt run --select +exposure:recommendations_dashboard` updates what it reads.
    owner: {name: Your team}
    config:
      enabled: >-
        {{ (project_name == 'kindred' and (var('kindred_events', none) is not none
        or not (var('kindred_documents', none) or var('kindred_features', none)))
        and (var('kindred_user_cf', none) or {}).get('enabled', true)) | as_bool }}
    depends_on:
      - ref('kindred', 'recommendations')
      - ref('kindred', 'user_consumed')
