{{ enable_if(is_module_enabled('bayes')) }}
{{ config(materialized='ephemeral', tags='bayes', meta={'temp_table': true}) }}

with labels as (
    select *, count(*) over () as label_count from {{ get_state_relation('bayes_labels') }}
),

vectors as (
    {{ select_vectors(ref('kindred', 'bayes_sample'), ['doc_key', 'terms_hash', 'copy_count']) }}
),

-- A feature that only the copies have leaves the vocabulary.
document_terms as (
    select
        vectors.doc_key,
        vectors.terms_hash,
        vectors.copy_count,
        vectors.weight * features.idf as weight,
        greatest(features.weight - vectors.copy_count * vectors.weight * features.idf, 0) as feature_weight,
        features.documents > vectors.copy_count as is_known
    from vectors
    inner join {{ ref('kindred', 'bayes_features') }} as features on vectors.feature = features.feature
),

totals as (
    select
        doc_key,
        terms_hash,
        copy_count,
        {{ exact_sum('weight') }} as weight,
        {{ exact_sum('case when is_known then weight end') }} as known_weight,
        {{ exact_sum('case when is_known then weight * ' ~ bayes_feature_term('feature_weight') ~ ' end') }} as feature_terms,
        count(case when not is_known then 1 end) as unknown_features
    from document_terms
    group by doc_key, terms_hash, copy_count
    having max(is_known)
),

label_copies as (
    select terms_hash, label, count(*) as documents
    from {{ ref('kindred', 'bayes_terms') }}
    where is_training
    group by terms_hash, label
)

select
    totals.doc_key,
    labels.label,
    labels.label_index,
    labels.label_count,
    coalesce(label_copies.documents, 0) as copies,
    totals.copy_count,
    totals.known_weight,
    totals.feature_terms,
    labels.weight as original_weight,
    greatest(labels.weight - coalesce(label_copies.documents, 0) * totals.weight, 0) as weight,
    greatest(labels.other_weight - (totals.copy_count - coalesce(label_copies.documents, 0)) * totals.weight, 0) as other_weight,
    labels.vocabulary - totals.unknown_features as vocabulary,
    {{ bayes_score_divisor('labels') }} as divisor,
    labels.documents - coalesce(label_copies.documents, 0) as label_documents
from totals
cross join labels
left join label_copies on totals.terms_hash = label_copies.terms_hash and labels.label = label_copies.label
