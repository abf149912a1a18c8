kindred:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('KINDRED_DATABASE', 'kindred.duckdb') }}"
      threads: 1  # models run sequentially; DuckDB and the kernels use every core inside each
      module_paths: [udfs]
      plugins:
        - module: kindred_udfs.duckdb_plugin
      settings:
        preserve_insertion_order: false
        max_vacuum_tasks: 2  # enough to merge small row groups; Kindred's own compaction copies fewer rows
        # DuckDB spills to disk above this. A kernel cannot, and its memory is only partly within the limit.
        memory_limit: "{{ env_var('KINDRED_DUCKDB_MEMORY', '35%') }}"

    spark:
      type: spark
      method: session
      host: localhost
      schema: kindred
      threads: 1
      server_side_parameters:
        spark.sql.warehouse.dir: "{{ env_var('KINDRED_WAREHOUSE', 'warehouse') }}/tables"
        spark.hadoop.javax.jdo.option.ConnectionURL: "jdbc:derby:;databaseName={{ env_var('KINDRED_WAREHOUSE', 'warehouse') }}/metastore;create=true"
        spark.driver.extraJavaOptions: "-Dderby.stream.error.file=/dev/null"
        spark.driver.memory: "{{ env_var('KINDRED_SPARK_MEMORY', '4g') }}"
        spark.driver.bindAddress: 127.0.0.1
        spark.driver.host: 127.0.0.1
        spark.sql.shuffle.partitions: "{{ env_var('KINDRED_SPARK_PARTITIONS', '8') }}"
        spark.sql.session.timeZone: UTC
        spark.sql.variable.substitute: "false"
        spark.sql.legacy.ctePrecedencePolicy: CORRECTED
        spark.sql.legacy.parquet.nanosAsLong: "true"
        spark.sql.parquet.inferTimestampNTZ.enabled: "false"
        spark.sql.hive.metastorePartitionPruningFastFallback: "true"
        spark.log.level: ERROR
        spark.ui.enabled: "false"
        spark.ui.showConsoleProgress: "false"

    cluster:
      type: spark
      method: thrift
      host: "{{ env_var('KINDRED_SPARK_HOST', 'localhost') }}"
      port: "{{ env_var('KINDRED_SPARK_PORT', '10000') | as_number }}"
      user: "{{ env_var('KINDRED_SPARK_USER', 'kindred') }}"
      password: "{{ (env_var('DBT_ENV_SECRET_KINDRED_SPARK_PASSWORD', '') or none) | as_native }}"
      auth: "{{ env_var('KINDRED_SPARK_AUTH', 'NONE') }}"
      kerberos_service_name: "{{ (env_var('KINDRED_SPARK_KERBEROS_SERVICE', '') or none) | as_native }}"
      # dbt-spark's TLS accepts any certificate. A profile cannot raise an error, so the message is an invalid value.
      use_ssl: >-
        {{ (false if env_var('KINDRED_SPARK_SSL', '') | lower in ['', 'false'] else
        'KINDRED_SPARK_SSL was removed, because dbt-spark does not verify certificates. Use the TLS tunnel in docs/production.md.'
        ) | as_native }}
      schema: "{{ env_var('KINDRED_SCHEMA', 'kindred') }}"
      threads: 4  # small jobs overlap
      poll_interval: 0  # the server already long-polls
      # Without these, each model begins by setting them.
      server_side_parameters:
        set:hiveconf:spark.sql.session.timeZone: UTC
        set:hiveconf:spark.sql.variable.substitute: "false"
        set:hiveconf:spark.sql.legacy.ctePrecedencePolicy: CORRECTED
        set:hiveconf:spark.sql.legacy.parquet.nanosAsLong: "true"
        set:hiveconf:spark.sql.parquet.inferTimestampNTZ.enabled: "false"
        set:hiveconf:spark.sql.hive.metastorePartitionPruningFastFallback: "true"
