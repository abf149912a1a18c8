{%- set together = get_config('bought_together') %}
{{ enable_if(is_module_enabled('bought_together')) }}
{{ config(schema=none, tags='bought_together', meta={
    'ids': {'item': 'item_ids', 'paired_item': 'item_ids'},
    'temp_tables': ['item_totals', 'totals'],
}) }}

with item_totals as (
    select item_key, count(*) as basket_count, {{ exact_sum('long_decay') }} as long_count, {{ exact_sum('short_decay') }} as short_count
    from {{ ref('kindred', 'int_basket_lines') }}
    group by item_key
),

totals as (
    select
        (select count(distinct basket_lines.basket_key) from {{ ref('kindred', 'int_basket_lines') }} as basket_lines) as basket_count,
        {{ exact_sum('short_count') }} / nullif({{ exact_sum('long_count') }}, 0) as short_share,
        -- The product sums one number per pair, so each term is (weight in integer units) * radix + 1. The sum's quotient
        -- by radix is then the weight, and its remainder the basket count. `units` keeps it below 2^53, where doubles are exact.
        max(basket_count) + 1e0 as radix,
        greatest(least(floor(4e15 / power(max(basket_count) + 1e0, 2)), 1e9), 1) as units
    from item_totals
),

-- Favors items that sell more now than they used to. It is at most 1; 3 baskets at the overall rate smooth it.
item_momentum as (
    select
        item_totals.item_key,
        power((item_totals.short_count + 3 * totals.short_share) / (item_totals.long_count + 3), 25e-2) as momentum
    from item_totals
    cross join totals
),

item_baskets as (
    select item_key, basket_key, 1e0 as weight from {{ ref('kindred', 'int_basket_lines') }}
),

basket_items as (
    select
        basket_lines.basket_key,
        basket_lines.item_key,
        ceil(basket_lines.long_decay * basket_lines.size_weight * item_momentum.momentum * totals.units) * totals.radix + 1 as weight
    from {{ ref('kindred', 'int_basket_lines') }} as basket_lines
    inner join item_momentum on basket_lines.item_key = item_momentum.item_key
    cross join totals
),

same_items as (
    select item_key, item_key as paired_item_key from item_totals
),

pair_sums as (
    select row_key, candidate_key, score as packed_sum
    from {{ top_k_scored(
        'sum', get_candidate_count(together.recommendations, together.max_per_category), weights='item_baskets', lists='basket_items',
        is_weighted=true, candidates=ref('kindred', 'int_available_items'), excluded='same_items'
    ) }} as top_k
),

pairs as (
    select
        pair_sums.row_key as owner_key,
        pair_sums.candidate_key as item_key,
        floor(pair_sums.packed_sum / totals.radix) / totals.units as base_score,
        cast(pair_sums.packed_sum % totals.radix as int) as basket_count
    from pair_sums
    cross join totals
),

lists as (
    {{ select_ranked_items('pairs', 'owner_key', ref('kindred', 'int_item_rules'), together.recommendations, together.max_per_category) }}
)

select
    lists.owner_key as item_key,
    lists.item_key as paired_item_key,
    lists.title,
    lists.rank,
    lists.score,
    lists.basket_count,
    cast(lists.basket_count as double) / owners.basket_count as confidence,
    cast(lists.basket_count as double) / owners.basket_count * totals.basket_count / paired.basket_count as lift
from lists
inner join item_totals as owners on lists.owner_key = owners.item_key
inner join item_totals as paired on lists.item_key = paired.item_key
cross join totals
