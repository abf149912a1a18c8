{{ enable_if(is_module_enabled('bayes')) }}
{{ config(tags='bayes', meta={'hooks': {'labels': 'log_labels_without_features'}}) }}

with labels as (
    select * from {{ ref('kindred', 'bayes_labels') }}
),

counts as (
    select counts.feature, labels.label_index, counts.documents, counts.weight, labels.weight as label_weight
    from {{ ref('kindred', 'bayes_label_feature_counts') }} as counts
    inner join labels on counts.label = labels.label
    union all
    -- Every feature is in the first block, so that block's sums cover all of a document's known features.
    select feature, 0 as label_index, 0 as documents, 0e0 as weight, 1e0 as label_weight from {{ ref('kindred', 'bayes_features') }}
),

pairs as (
    select
        counts.feature,
        counts.label_index,
        counts.documents,
        counts.weight * features.idf as weight,
        counts.weight * features.idf / nullif(counts.label_weight, 0) as share,
        features.idf,
        features.documents as feature_documents,
        features.weight as feature_weight
    from counts
    inner join {{ ref('kindred', 'bayes_features') }} as features on counts.feature = features.feature
),

feature_shares as (
    select
        feature,
        {{ exact_sum('sqrt(share)') }} as root_shares,
        {{ exact_sum('share') }} as shares
    from pairs
    group by feature
),

totals as (
    select count(*) as label_count, {{ exact_sum('weight') }} as weight from labels
),

weighted_pairs as (
    select
        pairs.*,
        feature_shares.root_shares,
        feature_shares.shares,
        sqrt(pairs.share) * {{ bayes_selectivity('feature_shares.root_shares', 'feature_shares.shares', 'totals.label_count', 'totals.weight') }} as affinity
    from pairs
    inner join feature_shares on pairs.feature = feature_shares.feature
    cross join totals
),

-- A block of ten labels shares a row, which makes scoring three times as fast as one label to a row.
blocks as (
    select
        feature,
        label_index - label_index % 10 as first_label_index,
        max(idf) as idf,
        max(feature_documents) as feature_documents,
        max(feature_weight) as feature_weight,
        max(root_shares) as root_shares,
        max(shares) as shares,
        {{ pivot_slots('documents') }},
        {{ pivot_slots('weight') }},
        {{ pivot_slots('affinity') }}
    from weighted_pairs
    group by feature, label_index - label_index % 10
)

select
    *,
    {{ bayes_feature_term('feature_weight') }} as feature_term
    {%- for slot in range(10) %},
    {{ bayes_log_ratio('weight_' ~ slot, 'feature_weight') }} as log_ratio_{{ slot }}
    {%- endfor %}
from blocks
