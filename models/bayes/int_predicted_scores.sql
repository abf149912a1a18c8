{{ enable_if(is_module_enabled('bayes')) }}
{{ config(materialized='ephemeral', tags='bayes', meta={'sliced': ['documents'], 'slice_count': 'count_scoring_slices'}) }}

with documents as (
    select * from {{ ref('kindred', 'bayes_terms') }} where not is_training
),

labels as (
    select * from {{ get_state_relation('bayes_labels') }}
),

vectors as (
    {{ select_vectors('documents', ['doc_key']) }}
),

block_sums as (
    select
        vectors.doc_key,
        blocks.first_label_index,
        {{ exact_sum('(vectors.weight * blocks.idf)') }} as weight,
        {{ exact_sum('(vectors.weight * blocks.idf * blocks.feature_term)') }} as feature_terms
        {%- for slot in range(10) %},
        {{ fixed_point_sum('vectors.weight * blocks.idf * blocks.log_ratio_' ~ slot) }} as log_ratios_{{ slot }},
        {{ fixed_point_sum('vectors.weight * blocks.idf * blocks.affinity_' ~ slot) }} as affinity_{{ slot }}
        {%- endfor %}
    from vectors
    inner join {{ ref('kindred', 'bayes_log_ratios') }} as blocks on vectors.feature = blocks.feature
    group by vectors.doc_key, blocks.first_label_index
),

-- A block with none of the document's features has no row, so each row spans the labels up to the next row.
spans as (
    select
        *,
        first_value(weight) over document as known_weight,
        first_value(feature_terms) over document as known_feature_terms,
        coalesce(lead(first_label_index) over document, (select count(*) from labels)) - first_label_index as label_count
    from block_sums
    window document as (partition by doc_key order by first_label_index)
),

label_sums as (
    select *, {{ unnest_range('label_count') }} as label_number from spans
)

-- The sum of weight(t) * w(c,t), term by term.
select
    sums.doc_key,
    labels.label_index,
    (
        sums.known_weight * {{ bayes_label_term('labels') }} + sums.known_feature_terms + {{ get_slot_value('sums.log_ratios', 'sums.label_number - 1') }}
    ) / {{ bayes_score_divisor('labels') }} as score,
    {{ get_slot_value('sums.affinity', 'sums.label_number - 1') }} as affinity
from label_sums as sums
inner join labels on sums.first_label_index + sums.label_number - 1 = labels.label_index
