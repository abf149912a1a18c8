{#-
    A DuckDB file keeps deleted rows and freed blocks. Moving a table's oldest rows, of which the fewest are still live,
    frees their blocks for later runs. Only a copy of the database shrinks the file. Neither changes a table's contents.
-#}
{% macro default__compact_storage() %}
    {% do run_statement('checkpoint ' ~ quote_identifier(get_state_table().database)) %}
    {% set sizes = query_table_sizes() %}
    {% if not (is_worth_shrinking(sizes) and shrink_database_file()) %}
        {% do move_oldest_rows(sizes) %}
    {% endif %}
{% endmacro %}

{#- For each of Kindred's tables, how many rows are `live`, how many `deleted` ones remain, and how many this run has `replaced`. -#}
{% macro query_table_sizes() %}
    {% set counts, plans, sizes = [], get_run_cache('results'), {} %}
    {% for metadata in get_table_metadata().values() %}
        {% for name in ([] if metadata.is_view else [metadata.model]) + metadata.segments.values() | list %}
            {% do counts.append("select '" ~ name ~ "' as name, count(*) as live from " ~ get_state_table(name)) %}
        {% endfor %}
    {% endfor %}
    {% set query %}
        select name, live, estimated_size - live
        from ({{ counts | join(' union all ') }})
        inner join duckdb_tables() on lower(table_name) = lower({{ quote_string(get_table_prefix()) }} || name)
        where {{ is_in_state_schema() }}
    {% endset %}
    {% for name, live, deleted in run_query(query) %}
        {% set plan = plans.get(name, {}) %}
        {% set replaced = live if plan.action == 'replace' else plan.deleted_row_count or 0 %}
        {% do sizes.update({name: {'live': live | int, 'deleted': deleted | int, 'replaced': replaced | int}}) %}
    {% endfor %}
    {{ return(sizes) }}
{% endmacro %}

{% macro is_worth_shrinking(sizes) %}
    {% set database = quote_string(get_state_table().database) %}
    {% set query %}
        select
            (select sum(estimated_size) from duckdb_tables() where database_name = {{ database }}),
            used_blocks * block_size / 1e6,
            total_blocks * block_size / 1e6
        from pragma_database_size()
        where database_name = {{ database }}
    {% endset %}
    {% set row_count, used_mb, file_mb = run_query(query)[0] | map('float') %}
    {#- A deleted row counts as an average one, up to 32 bytes, because a host's rows may be much wider. -#}
    {% set needed_mb = used_mb - (sizes.values() | sum('deleted')) * ([used_mb / [row_count, 1] | max, 32e-6] | min) %}
    {#- Where each run replaces many rows, the next few would take the space straight back. -#}
    {% set is_small_batch = sizes.values() | sum('replaced') < (sizes.values() | sum('live')) / 20 %}
    {{ return(file_mb > (1.5 if is_small_batch else 3) * needed_mb + 16) }}
{% endmacro %}

{#- Returns whether the file could be replaced. -#}
{% macro shrink_database_file() %}
    {% set database = query_database_properties() %}
    {% if get_copy_unavailable_reason(database) or not query_scalar('select kindred_can_replace_file(' ~ quote_string(database.path) ~ ')') %}
        {{ return(false) }}
    {% endif %}
    {% do replace_database_file(database) %}
    {% do log('Kindred: compacted ' ~ database.path ~ '.', info=true) %}
    {{ return(true) }}
{% endmacro %}

{#- The longer deleted rows may stay, the fewer live ones lie between them, and the less there is to copy. -#}
{% macro move_oldest_rows(sizes) %}
    {% for name, size in sizes.items() %}
        {% set table, excess = get_state_table(name), size.deleted - 0.25 * size.live - 1.5 * size.replaced %}
        {% if excess > 1000000 %}
            {#- The slice's live rows come back, so it is longer than the excess. -#}
            {% call statement('move', auto_begin=false) %}
                begin;
                set variable kindred_slice_end = (select min(rowid) + {{ (1.25 * excess) | int }} from {{ table }});
                insert into {{ table }} select * from {{ table }} where rowid < getvariable('kindred_slice_end');
                delete from {{ table }} where rowid < getvariable('kindred_slice_end');
                commit;
                checkpoint {{ quote_identifier(table.database) }};
            {% endcall %}
        {% endif %}
    {% endfor %}
{% endmacro %}
