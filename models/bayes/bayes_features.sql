{{ enable_if(is_module_enabled('bayes')) }}
{{ config(schema=none, tags='bayes', meta={'temp_tables': ['vocabulary'], 'hooks': {'vocabulary': 'validate_vocabulary'}}) }}

with training as (
    select cast(count(*) as double) as documents
    from {{ ref('kindred', 'bayes_documents') }}
    where is_training
),

features as (
    select
        feature,
        cast(sum(documents) as bigint) as documents,
        {{ exact_sum('frequency') }} as frequency,
        {{ exact_sum('weight') }} as weight
    from {{ ref('kindred', 'bayes_label_feature_counts') }}
    group by feature
),

vocabulary as (
    select
        features.feature,
        features.documents,
        features.weight,
        case when {{ quote_string(get_config('bayes').weighting) }} = 'counts' then 1e0 else 1 + ln(training.documents / (features.documents + 1)) end as idf
    from features
    cross join training
    where features.frequency >= {{ format_double(get_config('bayes').min_count) }}
        and features.documents >= {{ get_config('bayes').min_df }}
        and features.documents / training.documents <= {{ format_double(get_config('bayes').max_df_share) }}
)

select
    feature,
    documents,
    weight * idf as weight,
    idf
from vocabulary
