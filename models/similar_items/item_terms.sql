{{ enable_if(is_module_enabled('similar_items') and is_input_configured('items')) }}
{{ config(tags='similar_items', meta={'temp_tables': ['terms']}) }}

with items as (
    select * from {{ ref('kindred', 'catalog') }} where is_listed
),

-- The title is there twice, so that its terms weigh more than the description's.
texts as (
    select item_key, concat_ws(' ', title, title, description) as content from items
),

term_counts as (
    {{ select_term_counts('texts', 'item_key') }}
),

word_counts as (
    {{ select_term_rows('term_counts', ['item_key']) }}
),

-- A category is one term. No word has a colon.
terms as (
    select cast(item_key as int) as item_key, feature as term, frequency from word_counts
    union all
    select item_key, 'category:' || category as term, 2 as frequency from items where category is not null
),

vocabulary as (
    select
        term,
        count(*) as item_count,
        ln(1 + (select cast(count(*) as double) from items) / count(*)) as idf
    from terms
    group by term
),

weights as (
    select
        terms.item_key,
        terms.term,
        cast(numbered.row_index as int) as term_key,
        numbered.item_count,
        (1 + ln(terms.frequency)) * numbered.idf as weight
    from terms
    inner join {{ number_rows('vocabulary', ['term']) }} as numbered on terms.term = numbered.term
),

norms as (
    select item_key, sqrt({{ exact_sum('weight * weight') }}) as norm from weights group by item_key
),

shared_terms as (
    select
        weights.item_key,
        weights.term_key,
        {{ round_score('weights.weight / norms.norm') }} as weight,
        row_number() over (partition by weights.item_key order by weights.weight desc, weights.term asc) as term_rank
    from weights
    inner join norms on weights.item_key = norms.item_key
    where weights.item_count > 1
)

-- An item keeps its 20 heaviest terms, and a term leads to its 500 heaviest available items, which bounds the work per item.
select
    shared_terms.item_key,
    shared_terms.term_key,
    shared_terms.weight,
    items.available and row_number() over (
        partition by shared_terms.term_key, items.available order by shared_terms.weight desc, item_ids.item_id asc
    ) <= 500 as is_candidate
from shared_terms
inner join items on shared_terms.item_key = items.item_key
inner join {{ ref('kindred', 'item_ids') }} as item_ids on shared_terms.item_key = item_ids.item_key
where shared_terms.term_rank <= 20
