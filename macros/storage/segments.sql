{#- Queries that both storage implementations use. -#}

{#- Each key once, with the version that last replaced it, so the list never outgrows the table. -#}
{% macro select_updated_changes(stale_keys, previous) %}
    {%- set key = model.config.meta.key %}
    {%- if previous.segments.changes %}
    select {{ key }}, max(version) as version
    from (
        select {{ key }}, {{ previous.version + 1 }} as version from {{ stale_keys }} as stale
        union all
        select {{ key }}, version from {{ get_state_table(previous.segments.changes) }}
    ) as changes
    group by {{ key }}
    {%- else %}
    select {{ key }}, {{ previous.version + 1 }} as version from {{ stale_keys }} as stale
    {%- endif %}
{% endmacro %}

{#- `rows` with a text id for each key in `ids`. `copies` maps a dictionary to the table to read in its place. -#}
{% macro join_ids(rows, ids, copies={}) -%}
    (
        select
            keyed.*
            {%- for role, dictionary in ids.items() %},
            {{ role }}_ids.{{ dictionary[:-1] }} as {{ role }}_id
            {%- endfor %}
        from {{ rows }} as keyed
        {%- for role, dictionary in ids.items() %}
        inner join {{ get_state_table(copies.get(dictionary, dictionary)) }} as {{ role }}_ids
            on keyed.{{ role }}_key = {{ role }}_ids.{{ dictionary[:-4] }}_key
        {%- endfor %}
    )
{%- endmacro %}
