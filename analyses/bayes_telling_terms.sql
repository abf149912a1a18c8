{{ config(enabled=is_module_enabled('bayes')) }}

-- Each label's ten most telling terms: those whose presence most favours it over the average label.
with log_ratios as (
    select
        counts.label,
        counts.feature,
        features.documents,
        {{ bayes_log_ratio('counts.weight', 'features.weight') }} as log_ratio
    from {{ ref('kindred', 'bayes_counts') }} as counts
    inner join {{ ref('kindred', 'bayes_features') }} as features on counts.feature = features.feature
),

advantages as (
    select
        label,
        feature,
        documents,
        log_ratio - sum(log_ratio) over (partition by feature) / (select count(*) from {{ ref('kindred', 'bayes_labels') }}) as advantage
    from log_ratios
),

ranked as (
    select
        *,
        row_number() over (partition by label order by round(advantage, 9) desc, feature asc) as rank
    from advantages
)

select
    label,
    rank,
    feature,
    advantage,
    documents
from ranked
where rank <= 10
order by label, rank
