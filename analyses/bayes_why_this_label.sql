{{ config(enabled=is_module_enabled('bayes')) }}

-- Why a document got its label: what each of its terms adds to its score's lead over the best other label.
-- The leads sum to `margin`, which is negative where calibration has changed the label.
-- It explains the closest call, or the document that you name: --vars '{explain: ticket-301}'.
with document as (
    select doc_id, predicted_label
    from {{ ref('kindred', 'bayes_predictions') }}
    where {{ 'margin > 0' if var('explain', none) is none else 'doc_id = ' ~ quote_string(var('explain') | string) }}
    order by margin, doc_id
    limit 1
),

contributions as (
    select
        document.doc_id,
        document.predicted_label,
        labels.label,
        vectors.feature,
        vectors.weight * features.idf * (
            {{ bayes_label_term('labels') }}
            + {{ bayes_feature_term('features.weight') }}
            + {{ bayes_log_ratio('coalesce(counts.weight, 0)', 'features.weight') }}
        ) / {{ bayes_score_divisor('labels') }} as contribution
    from document
    inner join {{ ref('kindred', 'bayes_documents') }} as documents on document.doc_id = documents.doc_id
    inner join {{ ref('kindred', 'bayes_vectors') }} as vectors on documents.doc_key = vectors.doc_key
    inner join {{ ref('kindred', 'bayes_features') }} as features on vectors.feature = features.feature
    cross join {{ get_state_relation('bayes_labels') }} as labels
    left join {{ ref('kindred', 'bayes_counts') }} as counts on labels.label = counts.label and vectors.feature = counts.feature
),

runner_up as (
    select label
    from contributions
    where label <> predicted_label
    group by label
    order by sum(contribution) desc, label asc
    limit 1
)

select
    winner.doc_id,
    winner.predicted_label,
    rival.label as runner_up,
    winner.feature,
    winner.contribution - rival.contribution as lead
from contributions as winner
inner join contributions as rival on winner.feature = rival.feature
inner join runner_up on rival.label = runner_up.label
where winner.label = winner.predicted_label
order by winner.contribution - rival.contribution desc, winner.feature asc
