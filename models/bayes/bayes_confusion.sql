{{ enable_if(is_module_enabled('bayes')) }}
{{ config(schema=none, tags='bayes') }}

select
    label,
    predicted_label,
    count(*) as documents,
    source
from {{ ref('kindred', 'bayes_outcomes') }}
where source is not null
group by label, predicted_label, source
