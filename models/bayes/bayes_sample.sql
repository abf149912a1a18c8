{{ enable_if(is_module_enabled('bayes')) }}
{{ config(tags='bayes') }}

with terms as (
    select * from {{ ref('kindred', 'bayes_terms') }} where is_training
),

term_totals as (
    select
        cast(sum(feature_count) as double) / count(*) as features_per_document,
        count(distinct label) as labels
    from terms
),

-- The time of scoring grows with the documents' features, and the memory of calibration with their scores.
sizes as (
    select
        coalesce({{ get_config('bayes').calibration_documents or 'null' }}, greatest(least(2e6 / features_per_document, 2e6 / labels), 500)) as sample_size,
        (select sum(all_labels.documents) from {{ ref('kindred', 'bayes_labels') }} as all_labels) as training_size
    from term_totals
),

-- Ranking is a single task on Spark, so a bound on the hash first keeps about twice the sample.
ranked as (
    select
        documents.doc_key,
        documents.label,
        sizes.sample_size,
        row_number() over (order by md5(documents.doc_id), documents.doc_id) as sample_rank
    from {{ ref('kindred', 'bayes_documents') }} as documents
    cross join sizes
    where documents.is_training and left(md5(documents.doc_id), 8)
        <= lower(lpad(hex(cast(least((2e0 * sizes.sample_size + 100) / sizes.training_size, 1) * 4294967295 as bigint)), 8, '0'))
),

-- A document's copies are the training documents with the same term counts, including itself.
copies as (
    select terms_hash, count(*) as copy_count from terms group by terms_hash
)

select
    ranked.doc_key,
    labels.label_index,
    ranked.sample_rank,
    terms.features,
    terms.frequencies,
    terms.total_frequency,
    terms.terms_hash,
    copies.copy_count
from ranked
inner join {{ ref('kindred', 'bayes_labels') }} as labels on ranked.label = labels.label
left join terms on ranked.doc_key = terms.doc_key
left join copies on terms.terms_hash = copies.terms_hash
where ranked.sample_rank <= ranked.sample_size
