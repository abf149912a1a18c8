{{ enable_if(is_module_enabled('bayes')) }}
{{ config(schema=none, tags='bayes') }}

with sides as (
    select
        label,
        documents as actual,
        0 as predicted,
        case when label = predicted_label then documents else 0 end as correct
    from {{ ref('kindred', 'bayes_confusion') }}
    union all
    select
        predicted_label as label,
        0 as actual,
        documents as predicted,
        0 as correct
    from {{ ref('kindred', 'bayes_confusion') }}
    where predicted_label is not null
),

labels as (
    select
        label,
        cast(sum(actual) as double) as actual,
        cast(sum(predicted) as double) as predicted,
        cast(sum(correct) as double) as correct
    from sides
    group by label
),

overall as (
    select
        cast(null as string) as label,
        sum(actual) as documents,
        sum(correct) / sum(actual) as accuracy,
        sum(actual * predicted) / (sum(actual) * sum(actual)) as chance
    from labels
    having count(*) > 0
),

metrics as (
    select 'accuracy' as metric, label, accuracy as value, documents from overall
    union all
    select 'kappa' as metric, label, (accuracy - chance) / nullif(1 - chance, 0) as value, documents from overall
    union all
    select 'precision' as metric, label, correct / nullif(predicted, 0) as value, actual as documents from labels
    union all
    select 'recall' as metric, label, correct / nullif(actual, 0) as value, actual as documents from labels
    union all
    select 'f1' as metric, label, 2 * correct / (actual + predicted) as value, actual as documents from labels
)

select
    metric,
    label,
    value,
    cast(documents as bigint) as documents,
    (select max(confusion.source) from {{ ref('kindred', 'bayes_confusion') }} as confusion) as source
from metrics
