{{ enable_if(is_module_enabled('bayes')) }}
{{ config(tags='bayes', meta={'temp_tables': ['per_label_weights']}) }}

{%- set is_learned = get_calibration() == 'learned' %}

with labels as (
    select label_index, documents, weight from {{ ref('kindred', 'bayes_labels') }}
),

examples as (
    select * from {{ ref('kindred', 'int_calibration_examples') }}
),

learned_examples as (  -- noqa: ST03
    select * from examples where {{ is_learned }}
),

-- Logistic regression with weights for each label. It has no SQL definition: without its rows, shared_weights applies.
per_label_weights as (
    select *
    from {{ fit_per_label_weights(labels='labels', examples='learned_examples') }} as fitted
),

-- The rest is a grid search for three weights that all labels share, on 40,000 scores, or 500 documents if that is more.
grid_examples as (
    select
        examples.*,
        ln(labels.documents) as log_prior
    from examples
    inner join labels on examples.label_index = labels.label_index
    where examples.example_index <= greatest(500, 40000 / (select count(*) from labels as all_labels))
        and (select count(*) from per_label_weights) = 0
),

magnitudes as (
    select
        coalesce(max(example_index), 0) as documents,
        count(*) as scores,
        coalesce({{ exact_sum('abs(centered_score)') }}, 0) as score,
        coalesce({{ exact_sum('abs(centered_affinity)') }}, 0) as affinity,
        case when max(example_index) >= 100 then 0 else 4 end as pseudocount
    from grid_examples
),

-- Each signal's mean magnitude. A few documents underestimate it, so it is then smoothed toward 1.
units as (
    select
        documents,
        coalesce(nullif(score + pseudocount, 0) / (scores + pseudocount), 1) as score_unit,
        coalesce(nullif(affinity + pseudocount, 0) / (scores + pseudocount), 1) as affinity_unit
    from magnitudes
),

candidates as (
    select
        scales.step * 100 + mixes.mix_index as candidate_index,
        mixes.method,
        scales.step,
        pow(2, scales.step / 4e0 - 4) * (1 - mixes.affinity_share) / units.score_unit as score_weight,
        pow(2, scales.step / 4e0 - 4) * mixes.affinity_share / units.affinity_unit as affinity_weight,
        mixes.prior_weight
    from (select {{ unnest_range(48) }} as step) as scales
    cross join units
    cross join (
        values
        (0, 'temperature', 0e0, 0e0), (1, 'affinity', 1e0, 0e0),
        (2, 'shared', 0e0, 0e0), (3, 'shared', 0.25e0, 0e0), (4, 'shared', 0.5e0, 0e0), (5, 'shared', 0.75e0, 0e0), (6, 'shared', 1e0, 0e0),
        (7, 'shared', 0.5e0, 0.5e0), (8, 'shared', 0.75e0, 0.5e0), (9, 'shared', 1e0, 0.5e0), (10, 'shared', 0.75e0, 1e0), (11, 'shared', 1e0, 1e0)
    ) as mixes (mix_index, method, affinity_share, prior_weight)
    where mixes.method = case when not {{ is_learned }} then 'temperature' when units.documents < 100 then 'affinity' else 'shared' end
),

-- Each label's odds against the document's own label. Their cap limits what one wrong label costs.
odds as (
    select
        candidates.candidate_index,
        own.example_index,
        sum(exp(least(
            candidates.score_weight * (other.centered_score - own.centered_score)
            + candidates.affinity_weight * (other.centered_affinity - own.centered_affinity)
            + candidates.prior_weight * (other.log_prior - own.log_prior),
            10
        ))) as total
    from grid_examples as own
    inner join grid_examples as other on own.example_index = other.example_index
    cross join candidates
    where own.is_own_label = 1
    group by candidates.candidate_index, own.example_index
),

losses as (
    select candidate_index, sum(ln(total)) as log_loss from odds group by candidate_index
),

-- The penalty keeps the weights finite when every example is classified correctly, and decides when there is none.
shared_weights as (
    select candidates.*
    from candidates
    left join losses on candidates.candidate_index = losses.candidate_index
    order by round(coalesce(losses.log_loss, 0) + pow(candidates.step - 16, 2) / 50, 6), candidates.candidate_index
    limit 1
)

select
    labels.label_index,
    case when per_label.bias is null then shared.method else 'per_label' end as method,
    coalesce(per_label.score_weight, shared.score_weight) as score_weight,
    coalesce(per_label.affinity_weight, shared.affinity_weight) as affinity_weight,
    coalesce(per_label.relative_affinity_weight, 0) as relative_affinity_weight,
    case
        when labels.weight = 0 and shared.method <> 'temperature' then -1e9  -- A label with no features is never predicted.
        else coalesce(per_label.bias, shared.prior_weight * ln(labels.documents))
    end as bias
from labels
cross join shared_weights as shared
left join per_label_weights as per_label on labels.label_index = per_label.label_index
