{{ enable_if(is_module_enabled('bayes')) }}
{{ config(schema=none, tags='bayes') }}

select
    documents.doc_id,
    labels.label,
    posteriors.rank,
    posteriors.probability
from {{ ref('kindred', 'bayes_posteriors') }} as posteriors
inner join {{ ref('kindred', 'bayes_documents') }} as documents on posteriors.doc_key = documents.doc_key
inner join {{ ref('kindred', 'bayes_labels') }} as labels on posteriors.label_index = labels.label_index
where not documents.is_training
