{{ enable_if(is_module_enabled('evaluation')) }}
{{ config(schema=none, tags='evaluation', meta={'previous_rows': 'earlier_results', 'keeps_history': true}) }}

with earlier_results as (
    select
        cast(null as timestamp) as evaluated_at,
        cast(null as string) as settings,
        cast(null as string) as task,
        cast(null as string) as method,
        cast(null as int) as k,
        cast(null as double) as recall,
        cast(null as double) as ndcg,
        cast(null as double) as ndcg_low,
        cast(null as double) as ndcg_high,
        cast(null as int) as users,
        cast(null as string) as baseline,
        cast(null as double) as ndcg_gain,
        cast(null as double) as ndcg_gain_low,
        cast(null as double) as ndcg_gain_high
    where false
),

-- The gain over the baseline is paired by user, which gives a much narrower interval than two separate means.
user_metrics as (
    select metrics.*, metrics.ndcg - baselines.ndcg as gain
    from {{ ref('kindred', 'int_task_metrics') }} as metrics
    inner join {{ ref('kindred', 'int_task_metrics') }} as baselines
        on metrics.task = baselines.task and metrics.user_key = baselines.user_key and metrics.baseline = baselines.method
),

-- 95% intervals by the normal approximation. One user gives none, so the interval is then the whole range.
means as (
    select
        task,
        method,
        baseline,
        count(*) as user_count,
        {{ exact_sum('recall') }} / count(*) as recall,
        {{ exact_sum('ndcg') }} / count(*) as ndcg,
        {{ exact_sum('gain') }} / count(*) as gain,
        coalesce(196e-2 * stddev_samp(ndcg) / sqrt(count(*)), 1) as ndcg_margin,
        coalesce(196e-2 * stddev_samp(gain) / sqrt(count(*)), 2) as gain_margin
    from user_metrics
    group by task, method, baseline
)

select * from earlier_results
union all
select
    timestamp '{{ get_run_start_time(format="%Y-%m-%d %H:%M:%S.%f") }}' as evaluated_at,
    {{ format_evaluation_settings() }} as settings,
    task,
    method,
    {{ get_config('evaluation').k }} as k,
    recall,
    ndcg,
    greatest(ndcg - ndcg_margin, 0) as ndcg_low,
    least(ndcg + ndcg_margin, 1) as ndcg_high,
    cast(user_count as int) as users,
    baseline,
    gain as ndcg_gain,
    greatest(gain - gain_margin, -1) as ndcg_gain_low,
    least(gain + gain_margin, 1) as ndcg_gain_high
from means
