{%- set k = get_config('evaluation').k %}
{{ enable_if(is_module_enabled('evaluation')) }}
{{ config(materialized='ephemeral', meta={'temp_table': true}) }}

-- Recall and NDCG for each task, method and user who has a training event.
with tasks as (
    select 'new' as task, false as is_seen, 'popularity' as baseline
    union all
    select 'repeat' as task, true as is_seen, 'user_frequency' as baseline
    union all
    select 'all' as task, cast(null as boolean) as is_seen, 'user_frequency' as baseline
),

-- A method that never recommends a seen item is left out of `repeat`, except the one that is served.
task_methods as (
    select tasks.task, methods.method, tasks.baseline
    from tasks
    cross join {{ ref('kindred', 'int_evaluated_methods') }} as methods
    where case
        when methods.method = 'buy_again' then tasks.task = 'repeat'
        else tasks.task != 'repeat' or methods.method = 'top_picks'
    end
    union
    select task, baseline as method, baseline from tasks
),

seen_pairs as (
    select user_key, item_key from {{ ref('kindred', 'training_events') }} where is_latest
),

relevant_pairs as (
    select tasks.task, relevant.user_key, relevant.item_key
    from {{ ref('kindred', 'int_relevant_pairs') }} as relevant
    left join seen_pairs on relevant.user_key = seen_pairs.user_key and relevant.item_key = seen_pairs.item_key
    cross join tasks
    where coalesce(tasks.is_seen = (seen_pairs.item_key is not null), true)
        and relevant.user_key in (select training_users.user_key from seen_pairs as training_users)
),

-- Most lists have no hit, and need no ranks.
lists_with_hits as (
    select distinct lists.method, lists.user_key
    from {{ ref('kindred', 'evaluated_lists') }} as lists
    semi join {{ ref('kindred', 'int_relevant_pairs') }} using (user_key, item_key)
),

hit_list_entries as (
    select lists.* from {{ ref('kindred', 'evaluated_lists') }} as lists semi join lists_with_hits using (method, user_key)
),

-- Each task ranks only the items that can be hits in it.
task_lists as (
    select
        tasks.task,
        lists.method,
        lists.user_key,
        lists.item_key,
        row_number() over (partition by tasks.task, lists.method, lists.user_key order by lists.rank) as rank
    from hit_list_entries as lists
    left join seen_pairs on lists.user_key = seen_pairs.user_key and lists.item_key = seen_pairs.item_key
    cross join tasks
    where coalesce(tasks.is_seen = (seen_pairs.item_key is not null), true)
),

gains as (
    select
        task_methods.task,
        task_methods.method,
        task_methods.baseline,
        relevant_pairs.user_key,
        count(*) as relevant_count,
        count(task_lists.rank) as hit_count,
        coalesce({{ exact_sum('(1 / log2(task_lists.rank + 1))') }}, 0) as gain
    from relevant_pairs
    inner join task_methods on relevant_pairs.task = task_methods.task
    left join task_lists
        on task_methods.task = task_lists.task
        and task_methods.method = task_lists.method
        and relevant_pairs.user_key = task_lists.user_key
        and relevant_pairs.item_key = task_lists.item_key
        and task_lists.rank <= {{ k }}
    group by task_methods.task, task_methods.method, task_methods.baseline, relevant_pairs.user_key
)

select
    gains.task,
    gains.method,
    gains.baseline,
    gains.user_key,
    cast(gains.hit_count as double) / gains.relevant_count as recall,
    gains.gain / ideals.gain as ndcg
from gains
inner join {{ ref('kindred', 'int_ideal_gains') }} as ideals on least(gains.relevant_count, {{ k }}) = ideals.hit_count
