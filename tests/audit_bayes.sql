{{ config(enabled=is_module_enabled('bayes'), tags='bayes') }}

{%- set bayes = get_config('bayes') %}
{%- set alpha = format_double(bayes.alpha) %}

-- Scores two predicted documents and two left-out ones from the definitions in docs/bayes.md, with none of the
-- models' formulas. Each fit sums the training vectors again. Returns what differs from the stored tables.
with audited as (
    select *
    from (
        select doc_key, is_training, terms_hash, row_number() over (partition by is_training order by doc_key) as audit_rank
        from {{ ref('kindred', 'bayes_terms') }}
        where doc_key in (select posteriors.doc_key from {{ ref('kindred', 'bayes_posteriors') }} as posteriors)
    ) as candidates
    where audit_rank <= 2
),

idf as (
    select
        features.feature,
        case when {{ bayes.weighting == 'counts' }} then 1 else 1 + ln(training.documents / (features.documents + 1e0)) end as idf
    from {{ ref('kindred', 'bayes_features') }} as features
    cross join (select sum(documents) as documents from {{ ref('kindred', 'bayes_labels') }}) as training
),

vectors as (
    select vectors.doc_key, vectors.label, vectors.is_training, documents.terms_hash, vectors.feature, vectors.weight * idf.idf as weight
    from {{ ref('kindred', 'bayes_vectors') }} as vectors
    inner join {{ ref('kindred', 'bayes_terms') }} as documents on vectors.doc_key = documents.doc_key
    inner join idf on vectors.feature = idf.feature
),

counts as (
    select audited.doc_key, vectors.label, vectors.feature, sum(vectors.weight) as weight
    from audited
    cross join vectors
    where vectors.is_training and not (audited.is_training and audited.terms_hash = vectors.terms_hash)
    group by audited.doc_key, vectors.label, vectors.feature
),

label_totals as (
    select doc_key, label, sum(weight) as weight from counts group by doc_key, label
),

totals as (
    select doc_key, sum(weight) as weight, count(distinct feature) as vocabulary from counts group by doc_key
),

terms as (
    select
        vectors.doc_key,
        labels.label_index,
        labels.theta,
        vectors.weight,
        totals.vocabulary,
        totals.weight as n,
        coalesce(label_totals.weight, 0) as n_c,
        coalesce(counts.weight, 0) as n_ct,
        coalesce(sqrt(counts.weight / label_totals.weight), 0) as root_share,
        vectors.feature
    from vectors
    inner join totals on vectors.doc_key = totals.doc_key
    cross join {{ ref('kindred', 'bayes_labels') }} as labels
    left join label_totals on vectors.doc_key = label_totals.doc_key and labels.label = label_totals.label
    left join counts on vectors.doc_key = counts.doc_key and labels.label = counts.label and vectors.feature = counts.feature
),

term_statistics as (
    select
        *,
        sum(n_ct) over term as n_t,
        stddev_pop(root_share) over term / (avg(root_share) over term + 2 / sqrt(n * count(*) over term)) as selectivity
    from terms
    window term as (partition by doc_key, feature)
),

scores as (
    select
        doc_key,
        label_index,
        sum(weight * case
            when {{ bayes.model == 'standard' }} then ln((n_ct + {{ alpha }}) / (n_c + {{ alpha }} * vocabulary))
            else -ln((n_t - n_ct + {{ alpha }}) / (n - n_c + {{ alpha }} * vocabulary))
                / case when {{ bayes.normalize_theta }} and theta > 0 then theta else 1 end
        end) as score,
        sum(weight * root_share * selectivity) as affinity
    from term_statistics
    where n_t > 0
    group by doc_key, label_index
),

logits as (
    select
        scores.doc_key,
        scores.label_index,
        scores.score,
        weights.bias
        + weights.score_weight * (scores.score - avg(scores.score) over document)
        + (scores.affinity - avg(scores.affinity) over document) * (
            weights.affinity_weight + weights.relative_affinity_weight
            / sqrt(var_pop(scores.affinity) over document + 1e-3 * pow(avg(scores.affinity) over document, 2) + 1e-12)
        ) as logit
    from scores
    inner join {{ ref('kindred', 'bayes_calibration') }} as weights on scores.label_index = weights.label_index
    window document as (partition by scores.doc_key)
),

odds as (
    select *, exp(logit - max(logit) over (partition by doc_key)) as odds from logits
),

expected as (
    select doc_key, label_index, score, odds / sum(odds) over (partition by doc_key) as probability from odds
)

select
    actual.*,
    expected.score as expected_score,
    expected.probability as expected_probability
from {{ ref('kindred', 'bayes_posteriors') }} as actual
inner join audited on actual.doc_key = audited.doc_key
left join expected on actual.doc_key = expected.doc_key and actual.label_index = expected.label_index
where expected.score is null
    or abs(actual.score - expected.score) > 1e-6 * (1 + abs(expected.score))
    or abs(actual.probability - expected.probability) > 1e-5
