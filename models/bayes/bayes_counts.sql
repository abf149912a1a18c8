{{ enable_if(is_module_enabled('bayes')) }}
{{ config(schema=none, tags='bayes') }}

select
    counts.label,
    counts.feature,
    counts.weight * features.idf as weight
from {{ ref('kindred', 'bayes_label_feature_counts') }} as counts
inner join {{ ref('kindred', 'bayes_features') }} as features on counts.feature = features.feature
