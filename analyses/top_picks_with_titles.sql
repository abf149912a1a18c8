{{ config(enabled=is_module_enabled('top_picks')) }}

-- Each user's first three top picks, with the source of each.
select user_id, rank, title, method, because_of
from {{ ref('kindred', 'top_picks') }}
where rank <= 3
order by user_id, rank
