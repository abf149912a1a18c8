{{ enable_if(is_module_enabled('bayes')) }}
{{ config(materialized='ephemeral', tags='bayes', meta={'temp_table': true}) }}

with signals as (
    {{ select_calibration_signals(ref('kindred', 'bayes_leave_one_out_scores')) }}
),

-- Copies count once. A document is left out if its label has no other text, because no score can find that label.
distinct_documents as (
    select
        min_by(sampled.doc_key, sampled.sample_rank) as doc_key,
        sampled.label_index,
        row_number() over (order by min(sampled.sample_rank)) as example_index
    from {{ ref('kindred', 'bayes_sample') }} as sampled
    inner join {{ ref('kindred', 'bayes_leave_one_out_scores') }} as scores
        on sampled.doc_key = scores.doc_key and sampled.label_index = scores.label_index
    where scores.label_documents > 0
    group by sampled.terms_hash, sampled.label_index
)

select
    documents.example_index,
    signals.label_index,
    case when signals.label_index = documents.label_index then 1 else 0 end as is_own_label,
    signals.centered_score,
    signals.centered_affinity,
    signals.relative_affinity
from distinct_documents as documents
inner join signals on documents.doc_key = signals.doc_key
