{#- Finds the keys whose rows an incremental run replaces. Rows are never added to, so repeating a step is harmless. -#}

{#- A parent that has replaced all its rows since this model read it has no list of changed keys. -#}
{% macro can_run_incrementally(plan) %}
    {% set meta = model.config.meta %}
    {% if plan.is_rebuild or not (meta.get('stale_keys') or meta.get('changed_keys')) %}
        {{ return(false) }}
    {% endif %}
    {% for name in meta.get('stale_keys', []) + meta.get('rebuild_on', []) + get_tracked_parents(model) if name in plan.parents %}
        {% if plan.previous.parents[name] | last < get_table_metadata()[name].changes_from %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}

{#- The parents that `meta.changed_keys` names, in `node` or in its ephemeral ancestors. -#}
{% macro get_tracked_parents(node) %}
    {% set names = node.config.meta.get('changed_keys', {}).values() | sum(start=[]) %}
    {% for id in node.depends_on.nodes if id.startswith('model.kindred.') and graph.nodes[id].config.materialized == 'ephemeral' %}
        {% do names.extend(get_tracked_parents(graph.nodes[id])) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{#- The keys whose rows in these parents have changed since this model last read them. Disabled parents are ignored. -#}
{% macro select_changed_keys(parent_names, plan) %}
    {%- for name in parent_names if name in plan.parents %}
        {%- set metadata, read_version = get_table_metadata()[name], plan.previous.parents[name] | last %}
        {%- if metadata.version > read_version %}
        select {{ metadata.key }} from {{ get_state_table(metadata.segments.changes) }} where version > {{ read_version }}
        {%- else %}
        select {{ metadata.key }} from {{ get_state_table(name) }} where false
        {%- endif %}
        {{ 'union' if not loop.last }}
    {%- endfor %}
{% endmacro %}

{#- Stores the union of `meta.stale_keys`, once `steps` has each CTE or ephemeral model that it names. -#}
{% macro collect_stale_keys(plan, steps) %}
    {% set meta, queries = model.config.meta, [] %}
    {% for name in meta.stale_keys %}
        {% set query = select_changed_keys([name], plan) if name in plan.parents else steps.get(name, steps.get('__dbt__cte__' ~ get_table_prefix() ~ name)) %}
        {% if query is none %}
            {{ return(none) }}
        {% endif %}
        {% do queries.append('select ' ~ meta.key ~ ' from (' ~ query ~ '\n) as stale') %}
    {% endfor %}
    {% do set_stale_keys('(' ~ queries | join(' union all ') ~ ')', plan) %}
    {% do abort_above_share(plan.stale_count, meta.rebuild_above, plan) if meta.get('rebuild_above') %}
{% endmacro %}

{% macro set_stale_keys(relation, plan) %}
    {% do store_stale_keys('(select distinct ' ~ model.config.meta.key ~ ' from ' ~ relation ~ ' as stale)', plan) %}
    {#- An erasure rewrites the table's files even when none of its current rows change. -#}
    {% set writes_rows = plan.stale_count or plan.erasure_version > plan.previous.erasure_version %}
    {% do plan.update(action='patch' if writes_rows else 'touch') %}
{% endmacro %}

{#- Ends an incremental run whose `key_count` exceeds `limit.share` of the rows of `limit.of`; all rows are then computed. -#}
{% macro abort_above_share(key_count, limit, plan) %}
    {% do plan.update(is_aborted=true) if key_count and key_count > limit.share * query_row_count(get_state_table(limit.of)) %}
{% endmacro %}

{% macro is_stale_key(plan) -%}
    {{ model.config.meta.key }} in (select * from {{ plan.stale_keys }} as stale)
{%- endmacro %}

{#- Narrows the write to the keys whose rows in `query` differ from the stored ones. Checksums shuffle far less than rows. -#}
{% macro keep_changed_rows(query, plan) %}
    {% set key, new_rows = model.config.meta.get('key'), add_temp_table('new_rows', query, plan) %}
    {% set checksum = sum_row_hashes(get_column_types(new_rows) | list) %}
    {% set group_columns, group_by = (key ~ ', ', 'group by ' ~ key) if key else ('', '') %}
    {% set differences %}
        (
            select {{ group_columns }}count(*) as version_count
            from (
                select {{ group_columns }}coalesce({{ checksum }}, 0) as checksum from {{ new_rows }} {{ group_by }}
                union all
                select {{ group_columns }}coalesce({{ checksum }}, 0) as checksum from {{ get_state_table(model.name) }}
                where {{ is_stale_key(plan) if plan.stale_keys else 'true' }}
                {{ group_by }}
            ) as both_versions
            {{ group_by }}
            having count(*) = 1 or min(checksum) <> max(checksum)
        )
    {% endset %}
    {% if key %}
        {% do set_stale_keys(differences, plan) %}
        {{ return('select * from ' ~ new_rows ~ ' where ' ~ is_stale_key(plan)) }}
    {% elif plan.erasure_version == plan.previous.erasure_version and not query_row_count(differences) %}
        {% do plan.update(action='touch') %}
    {% endif %}
    {{ return('select * from ' ~ new_rows) }}
{% endmacro %}
