{#-
    Parquet tables cannot be updated, and Spark has no transactions. So a stored table is a view over segments that
    are written once: a `base`, the `patch` of rows written since, and the `changes` that list the outdated keys of the
    base. One ALTER VIEW publishes new segments together with the metadata, a comment in the view's text.
    An output's previous segments are kept for one more write, for queries that are still reading them.
-#}

{% macro spark__query_metadata_texts() %}
    {% set schema, texts = kindred.get_state_table().schema, [] %}
    {% do kindred.run_statement('create schema if not exists ' ~ schema) %}
    {% set names = run_query('show views in ' ~ schema).rows | selectattr(0) | map(attribute=1) | join('|') %}
    {% for row in (run_query('show table extended in ' ~ schema ~ ' like ' ~ kindred.quote_string(names)) if names else []) %}
        {% do texts.extend(modules.re.findall('/\\* kindred (\\{.*?\\}) \\*/', row[3])[:1]) %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}

{% macro spark__write_table(metadata, plan, query) %}
    {% set segments = {} if metadata.is_view else kindred.write_segments(metadata, plan, query) %}
    {% if plan.action != 'touch' and metadata.output_schema and plan.previous %}
        {% do metadata.update(previous_segments={'names': metadata.segments.values() | list, 'erasure_version': plan.previous.erasure_version}) %}
    {% endif %}
    {% do metadata.update(base_version=metadata.version) if segments.get('base') != metadata.segments.get('base') %}
    {% do metadata.update(segments=segments) %}

    {% call statement('write') %}
        {{ 'alter view' if plan.previous else 'create or replace view' }} {{ kindred.get_state_table(metadata.model) }} as
        select /* kindred {{ tojson(metadata) | replace('*', '\\u002a') | replace('$', '\\u0024') | replace(';', '\\u003b') }} */ *
        from {{ '(' ~ query ~ '\n)' if metadata.is_view else kindred.get_state_table(segments.base) }} as base
        {% if segments.patch %}
        anti join {{ kindred.get_state_table(segments.changes) }} as changes
            on base.{{ metadata.key }} = changes.{{ metadata.key }} and changes.version > {{ metadata.base_version }}
        union all
        select * from {{ kindred.get_state_table(segments.patch) }}
        {% endif %}
    {% endcall %}
{% endmacro %}

{#- Returns the segments that the table has after `plan`. -#}
{% macro write_segments(metadata, plan, query) %}
    {% set name, segments = metadata.model, dict(metadata.segments) %}
    {% set rows = 'select * from ' ~ join_ids('(' ~ query ~ '\n)', metadata.ids) if metadata.ids else query %}
    {% if plan.action == 'replace' %}
        {{ return({'base': create_segment(name, 'base_' ~ metadata.version, rows)}) }}
    {% elif plan.action == 'patch' %}
        {% do segments.update(changes=plan.changes_segment) %}
        {#- Outdated rows stay in the base until it is rewritten, so an erasure rewrites it. -#}
        {% set destination = 'base' if metadata.erasure_version > plan.previous.erasure_version or plan.is_patch_large else 'patch' %}
        {% set earlier = name if destination == 'base' else segments.get('patch') %}
        {% set merged %}
            select * from ({{ rows }}
            ) as fresh
            {% if earlier %}
            union all
            select * from {{ get_state_table(earlier) }} as kept anti join {{ plan.stale_keys }} as stale (stale_key) on kept.{{ metadata.key }} = stale_key
            {% endif %}
        {% endset %}
        {% do segments.pop('patch', none) %}
        {% do segments.update({destination: create_segment(name, destination ~ '_' ~ metadata.version, merged)}) %}
    {% endif %}
    {{ return(segments) }}
{% endmacro %}

{#- The next `changes` segment lists the stale keys, so they need no table of their own. -#}
{% macro spark__store_stale_keys(relation, plan) %}
    {% set key, segments = model.config.meta.key, plan.previous.segments %}
    {#- An aborted run, or a comparison, stores keys a second time. -#}
    {% do plan.update(attempt=plan.get('attempt', 0) + 1) %}
    {% set segment = kindred.create_segment(model.name, 'changes_' ~ plan.attempt, kindred.select_updated_changes(relation, plan.previous)) %}
    {% set rows = kindred.get_state_table(segment) ~ ' where version > ' ~ plan.previous.version %}
    {% set query %}
        select
            count(*),
            {%- if segments.patch %}
            3 * (select count(*) from {{ kindred.get_state_table(segments.patch) }}) > (select count(*) from {{ kindred.get_state_table(segments.base) }})
            {%- else %}
            false
            {%- endif %} as is_patch_large
        from {{ rows }}
    {% endset %}
    {% set stale_count, is_patch_large = run_query(query)[0] %}
    {#- Spark would judge the keys by the size of the whole segment. -#}
    {% set hint = '/*+ broadcast(changes) */' if stale_count < 2000000 else '' %}
    {% do plan.update(
        stale_keys='(select ' ~ hint ~ ' ' ~ key ~ ' from (select * from ' ~ rows ~ ') as changes)',
        stale_count=stale_count | int, changes_segment=segment, is_patch_large=is_patch_large
    ) %}
{% endmacro %}

{% macro spark__commit_writes() %}
{% endmacro %}

{#- Its segments are left to drop_unused_segments(). -#}
{% macro spark__drop_stored_table(metadata) %}
    {% do kindred.run_statement('drop view if exists ' ~ kindred.get_state_table(metadata.model)) %}
{% endmacro %}

{% macro spark__get_stored_relation_type(is_view) %}
    {{ return('view') }}
{% endmacro %}

{% macro spark__select_output_rows(metadata) %}
    {{ return(kindred.get_state_table(metadata.model)) }}
{% endmacro %}

{#- Segments are rewritten as they are patched. -#}
{% macro spark__compact_storage() %}
{% endmacro %}
