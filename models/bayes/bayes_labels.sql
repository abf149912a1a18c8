{{ enable_if(is_module_enabled('bayes')) }}
{{ config(schema=none, tags='bayes') }}

with training as (
    select
        label,
        count(*) as documents
    from {{ ref('kindred', 'bayes_documents') }}
    where is_training
    group by label
),

label_sums as (
    select
        counts.label,
        {{ exact_sum('counts.weight') }} as weight,
        {{ exact_sum(bayes_log_ratio('counts.weight', 'features.weight', 'complement')) }} as log_ratios
    from {{ ref('kindred', 'bayes_counts') }} as counts
    inner join {{ ref('kindred', 'bayes_features') }} as features on counts.feature = features.feature
    group by counts.label
),

totals as (
    select
        count(*) as vocabulary,
        {{ exact_sum('weight') }} as weight,
        {{ exact_sum(bayes_feature_term('weight', 'complement')) }} as feature_terms
    from {{ ref('kindred', 'bayes_features') }}
),

labels as (
    select
        training.label,
        training.documents,
        totals.vocabulary,
        totals.feature_terms,
        coalesce(label_sums.log_ratios, 0) as log_ratios,
        coalesce(label_sums.weight, 0) as weight,
        greatest(totals.weight - coalesce(label_sums.weight, 0), 0) as other_weight
    from training
    cross join totals
    left join label_sums on training.label = label_sums.label
)

-- No complement weight is negative, so theta is their plain sum over the vocabulary.
select
    labels.label,
    cast(row_number() over (order by labels.label) - 1 as int) as label_index,
    labels.documents,
    labels.weight,
    abs(labels.vocabulary * {{ bayes_label_term('labels', 'complement') }} + labels.feature_terms + labels.log_ratios) as theta,
    labels.other_weight,
    labels.vocabulary
from labels
