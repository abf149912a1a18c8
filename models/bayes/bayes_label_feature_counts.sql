{{ enable_if(is_module_enabled('bayes')) }}
{{ config(tags='bayes') }}

-- Grouping the terms by an integer is faster than by the label's text.
with documents as (
    select *, {{ hash_text('label') }} as label_key from {{ ref('kindred', 'bayes_terms') }} where is_training
),

labels as (
    select distinct label_key, label from documents
),

vectors as (
    {{ select_vectors('documents', ['label_key']) }}
),

counts as (
    select
        label_key,
        feature,
        count(*) as documents,
        {{ sum_frequencies('frequency') }} as frequency,
        {{ exact_sum('weight') }} as weight
    from vectors
    group by label_key, feature
)

select labels.label, counts.feature, counts.documents, counts.frequency, counts.weight
from counts
inner join labels on counts.label_key = labels.label_key
