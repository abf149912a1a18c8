{#-
    DuckDB leaves deleted values in row groups, statistics and free blocks, and in blocks that it shares with a host's
    tables. No statement overwrites them all, so the live rows are copied to a new file, which the plugin renames over the old one.
-#}
{% macro default__purge_storage(erasure_state, recorded_state) %}
    {% set database = kindred.query_database_properties() %}
    {% if database.type == 'duckdb' and not database.path %}
        {{ return(false) }}
    {% endif %}
    {% set reason = kindred.get_copy_unavailable_reason(database) %}
    {% if not reason %}
        {% do kindred.replace_database_file(database, erasure_state) %}
        {% do log('Kindred: rewrote ' ~ database.path ~ ' without the bytes of deleted rows.', info=true) %}
    {% elif recorded_state != 'skipped: ' ~ erasure_state %}
        {% do exceptions.warn(
            'Kindred: the ids of erased users remain in deleted rows and free blocks of ' ~ (database.path or database.database_name)
            ~ ', where no query returns them, because ' ~ reason ~ '. To remove them, see Erasure in docs/production.md.'
        ) %}
        {% do kindred.record_purge('skipped: ' ~ erasure_state) %}
    {% endif %}
    {{ return(not reason) }}
{% endmacro %}

{% macro query_database_properties() %}
    {% set query %}
        select
            database_name, type, path, encrypted, rtrim(tags['storage_version'], '+') as storage_version,
            (select block_size from pragma_database_size() as sizes where sizes.database_name = databases.database_name) as block_size,
            (
                select min(table_name) from duckdb_constraints() as constraints
                where constraints.database_name = databases.database_name and referenced_table = table_name
            ) as self_referencing_table
        from duckdb_databases() as databases
        where lower(database_name) = lower({{ quote_string(get_state_table().database) }})
    {% endset %}
    {{ return(run_query(query)[0].dict()) }}
{% endmacro %}

{% macro get_copy_unavailable_reason(database) %}
    {% if database.type != 'duckdb' or database.encrypted %}
        {{ return('only an unencrypted DuckDB file can be copied') }}
    {% elif database.self_referencing_table %}
        {{ return('DuckDB cannot copy ' ~ database.self_referencing_table ~ ', which has a foreign key to itself') }}
    {% endif %}
    {{ return(get_udf_unavailable_reason()) }}
{% endmacro %}

{#- The rename is the commit: the copy has the record of a purge. Both files are checkpointed and locked until then. -#}
{% macro replace_database_file(database, erasure_state=none) %}
    {% set name, path = quote_identifier(database.database_name), quote_string(database.path) %}
    {% set copy_path = query_scalar('select kindred_prepare_copy(' ~ path ~ ')') %}
    {% set preserves_order = query_scalar("select current_setting('preserve_insertion_order')") %}
    {% call statement('copy', auto_begin=false) %}
        checkpoint {{ name }};
        attach {{ quote_string(copy_path) }} as kindred_copy (storage_version '{{ database.storage_version }}', block_size {{ database.block_size }});
        select kindred_copy_permissions({{ path }});
        {#- Scans skip row groups by their key range, and a host's tables may be sorted too. #}
        set preserve_insertion_order = true;
        copy from database {{ name }} to kindred_copy;
        set preserve_insertion_order = {{ preserves_order }};
    {% endcall %}
    {% do record_purge(erasure_state, 'kindred_copy.' ~ get_state_table('last_purge').include(database=false)) if erasure_state %}
    {% do run_statement('checkpoint kindred_copy') %}
    {% do run_query('select kindred_commit_copy(' ~ path ~ ')') %}
    {#- `detach` would make another database the default. -#}
    {% call statement('reopen', auto_begin=false) %}
        attach or replace ':memory:' as {{ name }};
        detach kindred_copy;
        attach or replace {{ path }} as {{ name }};
    {% endcall %}
{% endmacro %}
