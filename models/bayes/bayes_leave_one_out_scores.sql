{{ enable_if(is_module_enabled('bayes')) }}
{{ config(tags='bayes') }}

-- Each sampled document is scored with its weights subtracted from the counts, which equals a refit with the same idf,
-- pruning and theta. Its copies, the training documents with the same terms, are subtracted too.
with refitted as (
    select * from {{ ref('kindred', 'int_refitted_labels') }}
),

copy_labels as (
    select sampled.*, refitted.label, refitted.copies, refitted.original_weight, refitted.weight as label_weight
    from {{ ref('kindred', 'bayes_sample') }} as sampled
    inner join refitted on sampled.doc_key = refitted.doc_key and refitted.copies > 0
),

vectors as (
    {{ select_vectors('copy_labels', ['doc_key', 'label', 'copies', 'original_weight', 'label_weight']) }}
),

-- A feature's share changes only in the labels that have a copy. These shares come before idf.
changed_shares as (
    select
        vectors.doc_key,
        vectors.feature,
        vectors.weight,
        counts.weight / nullif(vectors.original_weight, 0) as old_share,
        case
            when counts.documents > vectors.copies and vectors.label_weight > 0
                then greatest(counts.weight - vectors.copies * vectors.weight, 0) / vectors.label_weight
            else 0
        end as new_share
    from vectors
    inner join {{ ref('kindred', 'bayes_label_feature_counts') }} as counts on vectors.feature = counts.feature and vectors.label = counts.label
),

terms as (
    select
        doc_key,
        feature,
        max(weight) as weight,
        {{ exact_sum('(sqrt(new_share) - sqrt(old_share))') }} as root_share_change,
        {{ exact_sum('(new_share - old_share)') }} as share_change
    from changed_shares
    group by doc_key, feature
),

document_blocks as (
    select
        doc_key,
        label_index - label_index % 10 as first_label_index,
        max(label_count) as label_count,
        max(weight + other_weight) as total_weight,
        max(copy_count) as copy_count,
        {{ pivot_slots('copies') }}
    from refitted
    group by doc_key, label_index - label_index % 10
),

refitted_blocks as (
    select
        terms.doc_key,
        blocks.first_label_index,
        documents.label_count,
        documents.total_weight,
        terms.weight * blocks.idf as weight,
        greatest(blocks.feature_weight - documents.copy_count * terms.weight * blocks.idf, 0) as feature_weight,
        blocks.root_shares + terms.root_share_change * sqrt(blocks.idf) as root_shares,
        blocks.shares + terms.share_change * blocks.idf as shares
        {%- for slot in range(10) %},
        greatest(blocks.weight_{{ slot }} - documents.copies_{{ slot }} * (terms.weight * blocks.idf), 0)
        * cast(blocks.documents_{{ slot }} > documents.copies_{{ slot }} as int) as pair_weight_{{ slot }}
        {%- endfor %}
    from terms
    inner join {{ ref('kindred', 'bayes_log_ratios') }} as blocks on terms.feature = blocks.feature
    left join document_blocks as documents on terms.doc_key = documents.doc_key and blocks.first_label_index = documents.first_label_index
    where blocks.feature_documents > coalesce(documents.copy_count, 0)
),

-- Dividing by the root of total_weight keeps the affinities in the range of fixed_point_sum.
selective_blocks as (
    select *, weight * {{ bayes_selectivity('root_shares', 'shares', 'label_count', 'total_weight') }} / sqrt(nullif(total_weight, 0)) as selective_weight
    from refitted_blocks
),

block_sums as (
    select
        doc_key,
        first_label_index,
        max(total_weight) as total_weight
        {%- for slot in range(10) %},
        {{ fixed_point_sum('weight * ' ~ bayes_log_ratio('pair_weight_' ~ slot, 'feature_weight')) }} as log_ratios_{{ slot }},
        {{ fixed_point_sum('selective_weight * sqrt(pair_weight_' ~ slot ~ ')') }} as affinity_{{ slot }}
        {%- endfor %}
    from selective_blocks
    group by doc_key, first_label_index
)

select
    refitted.doc_key,
    refitted.label_index,
    (
        refitted.known_weight * {{ bayes_label_term('refitted') }} + refitted.feature_terms
        + {{ get_slot_value('block_sums.log_ratios', 'refitted.label_index % 10') }}
    ) / refitted.divisor as score,
    {{ get_slot_value('block_sums.affinity', 'refitted.label_index % 10') }}
    * coalesce(sqrt(block_sums.total_weight / nullif(refitted.weight, 0)), 0) as affinity,
    refitted.label_documents
from refitted
left join block_sums on refitted.doc_key = block_sums.doc_key and refitted.label_index - refitted.label_index % 10 = block_sums.first_label_index
