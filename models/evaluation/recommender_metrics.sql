{%- set k = get_config('evaluation').k %}
{{ enable_if(is_module_enabled('evaluation')) }}
{{ config(schema=none, tags='evaluation') }}

with lists as (
    select * from {{ ref('kindred', 'evaluated_lists') }} where rank <= {{ k }}
),

users as (
    select user_key, count(*) as relevant_count
    from {{ ref('kindred', 'int_relevant_pairs') }}
    group by user_key
),

hits as (
    select
        lists.method,
        lists.user_key,
        lists.rank,
        cast(row_number() over (partition by lists.method, lists.user_key order by lists.rank) as double) as hit_count
    from lists
    inner join {{ ref('kindred', 'int_relevant_pairs') }} as relevant on lists.user_key = relevant.user_key and lists.item_key = relevant.item_key
),

user_metrics as (
    select
        hits.method,
        max(hits.hit_count) / users.relevant_count as recall,
        max(hits.hit_count) / {{ k }} as precision,
        {{ exact_sum('(1 / log2(hits.rank + 1))') }} / ideals.gain as ndcg,
        {{ exact_sum('(hits.hit_count / hits.rank)') }} / ideals.hit_count as map,
        1e0 as hit_rate
    from hits
    inner join users on hits.user_key = users.user_key
    inner join {{ ref('kindred', 'int_ideal_gains') }} as ideals on least(users.relevant_count, {{ k }}) = ideals.hit_count
    group by hits.method, hits.user_key, users.relevant_count, ideals.hit_count, ideals.gain
),

methods as (
    select methods.method, cast(count(distinct shown.item_key) as double) as shown_item_count
    from {{ ref('kindred', 'int_evaluated_methods') }} as methods
    left join (select * from lists where user_key in (select users.user_key from users)) as shown on methods.method = shown.method
    -- It lists only repeats, so evaluation_results measures it in that task alone.
    where methods.method != 'buy_again'
    group by methods.method
),

totals as (
    select
        (select count(*) from users) as user_count,
        (select count(distinct item_key) from {{ ref('kindred', 'training_events') }}) as item_count
)

-- Dividing by all users makes one with no hit, or no list, count as zero.
select
    methods.method,
    {{ k }} as k,
    {%- for metric in ['recall', 'precision', 'ndcg', 'map', 'hit_rate'] %}
    coalesce({{ exact_sum('user_metrics.' ~ metric) }}, 0) / totals.user_count as {{ metric }},
    {%- endfor %}
    methods.shown_item_count / greatest(totals.item_count, 1) as coverage,
    cast(totals.user_count as int) as users
from methods
cross join totals
left join user_metrics on methods.method = user_metrics.method
group by methods.method, methods.shown_item_count, totals.user_count, totals.item_count
