{{ enable_if(is_module_enabled('bayes')) }}
{{ config(schema=none, tags='bayes') }}

with outcomes as (
    select
        source,
        case when probability is not null then floor(least(probability, 0.995e0) * 100) / 100e0 end as threshold,
        probability,
        case when predicted_label = label then 1 else 0 end as is_correct
    from {{ ref('kindred', 'bayes_outcomes') }}
    where source is not null
),

bins as (
    select
        source,
        threshold,
        sum(count(*)) over () as all_documents,
        count(*) as documents,
        cast(sum(is_correct) as double) as correct_documents,
        {{ exact_sum('probability') }} as total_probability
    from outcomes
    group by source, threshold
)

select
    threshold,
    documents,
    total_probability / documents as mean_probability,
    correct_documents / documents as accuracy,
    cast(sum(documents) over routed as double) / all_documents as routed_share,
    sum(correct_documents) over routed / sum(documents) over routed as routed_accuracy,
    source
from bins
where threshold is not null
window routed as (order by threshold desc)
