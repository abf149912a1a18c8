{{ enable_if(is_module_enabled('bayes')) }}
{{ config(schema=none, tags='bayes') }}

with flagged as (
    select
        *,
        case when is_training then 'suspected_mislabel' else 'low_confidence' end as reason,
        case when is_training then label_probability else coalesce(probability, 0) end as confidence
    from {{ ref('kindred', 'bayes_outcomes') }}
    where (is_training and predicted_label <> label)
        or (not is_training and coalesce(probability, 0) < {{ format_double(get_config('bayes').review_below) }})
),

ranked as (
    {{ select_with_rank('flagged', '-floor(confidence * 1024)', ['confidence', 'doc_id'], groups=['reason']) }}
)

select
    doc_id,
    reason,
    label,
    predicted_label,
    probability,
    rank,
    label_probability
from ranked
