{#-
    `relation` with `rank`: each row's position by `order` within its `groups`. `bucket` is an expression that never rises
    along that order. Buckets are sorted separately, so on Spark no task sorts all rows.
-#}
{% macro select_with_rank(relation, bucket, order, groups=[]) -%}
    {%- set keys = groups + ['rank_bucket'] -%}
    select
        bucketed.*,
        cast(offsets.row_count + row_number() over (partition by bucketed.{{ keys | join(', bucketed.') }} order by {{ order | join(', ') }}) as int) as rank
    from (select *, {{ bucket }} as rank_bucket from {{ relation }}) as bucketed
    inner join (
        select
            {{ keys | join(', ') }},
            sum(count(*)) over ({{ 'partition by ' ~ groups | join(', ') if groups }} order by rank_bucket desc) - count(*) as row_count
        from (select *, {{ bucket }} as rank_bucket from {{ relation }}) as bucketed
        group by {{ keys | join(', ') }}
    ) as offsets on {% for key in keys %}bucketed.{{ key }} is not distinct from offsets.{{ key }}{{ ' and ' if not loop.last }}{% endfor %}
{%- endmacro %}

{#- `relation` with a `row_index` from 1 to its row count. `columns` identify a row; the order of the indexes is unspecified. -#}
{% macro number_rows(relation, columns) %}
    {{ return(adapter.dispatch('number_rows', 'kindred')(relation, columns | join(', '))) }}
{% endmacro %}

{% macro default__number_rows(relation, columns) -%}
    (select *, row_number() over (order by {{ columns }}) as row_index from {{ relation }})
{%- endmacro %}

{% macro spark__number_rows(relation, columns) -%}
    (select *, rank as row_index from ({{ kindred.select_with_rank(relation, 'pmod(hash(' ~ columns ~ '), 1024)', [columns]) }}))
{%- endmacro %}
