{{ enable_if(is_module_enabled('bayes')) }}
{{ config(tags='bayes') }}

with documents as (
    select doc_key, doc_id, label, is_training from {{ ref('kindred', 'bayes_documents') }}
),

held_out as (
    select count(*) as documents from documents where label is not null and not is_training
)

select
    documents.doc_id,
    documents.label,
    documents.is_training,
    labels.label as predicted_label,
    best.score,
    best.margin,
    best.probability,
    own.probability as label_probability,
    case
        when not documents.is_training and documents.label is not null then 'held_out'
        when documents.is_training and held_out.documents = 0 then 'leave_one_out'
    end as source
from documents
cross join held_out
left join {{ ref('kindred', 'bayes_sample') }} as sampled on documents.doc_key = sampled.doc_key
left join {{ ref('kindred', 'bayes_posteriors') }} as best on documents.doc_key = best.doc_key and best.rank = 1
left join {{ ref('kindred', 'bayes_posteriors') }} as own on sampled.doc_key = own.doc_key and sampled.label_index = own.label_index
left join {{ ref('kindred', 'bayes_labels') }} as labels on best.label_index = labels.label_index
where not documents.is_training or sampled.doc_key is not null
