{{ enable_if(is_module_enabled('bayes')) }}
{{ config(schema=none, tags='bayes') }}

select
    doc_id,
    predicted_label,
    score,
    margin,
    label,
    probability
from {{ ref('kindred', 'bayes_outcomes') }}
where not is_training
