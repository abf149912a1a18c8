{#- Each owner's ranks run from 1 without a gap, no entry repeats, and scores never rise, pinned rows aside. -#}
{% test ranked_lists(model, owner, entry, score, is_pinned='false') %}
{{ config(enabled=project_name == 'kindred') }}

with steps as (
    select
        {{ owner }} as owner_id,
        {{ entry }} as entry_id,
        {{ score }} as score,
        rank,
        row_number() over (partition by {{ owner }} order by rank) as place,
        case when not ({{ is_pinned }}) then lag({{ score }}) over (partition by {{ owner }}, {{ is_pinned }} order by rank) end as score_above
    from {{ model }}
)

select owner_id
from steps
group by owner_id
having count(distinct entry_id) < count(*)
    or count(case when owner_id is null or score is null or rank != place or score > score_above then 1 end) > 0

{% endtest %}
