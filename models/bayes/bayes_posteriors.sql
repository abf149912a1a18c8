{{ enable_if(is_module_enabled('bayes')) }}
{{ config(tags='bayes', meta={
    'sliced': ['training_scores'], 'slice_count': 'count_scoring_slices', 'sequential_slices': true,
    'hooks': {'weights': 'log_calibration_method'},
}) }}

with predicted_scores as (
    select * from {{ ref('kindred', 'int_predicted_scores') }}
),

training_scores as (
    select doc_key, label_index, score, affinity from {{ ref('kindred', 'bayes_leave_one_out_scores') }}
),

weights as (
    select * from {{ ref('kindred', 'bayes_calibration') }}
),

scores as (
    select * from predicted_scores
    union all
    select * from training_scores
),

signals as (
    {{ select_calibration_signals('scores') }}
),

logits as (
    select
        signals.doc_key,
        signals.label_index,
        signals.score,
        weights.score_weight * signals.centered_score
        + weights.affinity_weight * signals.centered_affinity
        + weights.relative_affinity_weight * signals.relative_affinity
        + weights.bias as logit
    from signals
    inner join weights on signals.label_index = weights.label_index
),

-- Odds against the most probable label are at most 1, so exp() cannot overflow.
ranked as (
    select
        doc_key,
        label_index,
        score,
        row_number() over (partition by doc_key order by logit desc, label_index asc) as rank,
        exp(logit - first_value(logit) over (partition by doc_key order by logit desc, label_index asc)) as odds
    from logits
),

probabilities as (
    select
        doc_key,
        label_index,
        rank,
        odds / {{ fixed_point_sum('odds') }} over (partition by doc_key) as probability,
        score,
        score - max(case when rank > 1 then score end) over (partition by doc_key) as margin
    from ranked
)

select
    probabilities.doc_key,
    probabilities.label_index,
    cast(probabilities.rank as int) as rank,
    probabilities.probability,
    probabilities.score,
    case when probabilities.rank = 1 then probabilities.margin end as margin
from probabilities
left join {{ ref('kindred', 'bayes_sample') }} as sampled on probabilities.doc_key = sampled.doc_key
where probabilities.rank <= {{ get_config('bayes').top_labels }} or probabilities.label_index = sampled.label_index
