{%- set methods, k = get_evaluated_methods(), get_config('evaluation').k %}
{{ enable_if(is_module_enabled('evaluation')) }}
{{ config(tags='evaluation', meta={
    'replays': methods.values() | list + ['event_history', 'user_counts', 'int_popularity_ranking', 'int_seen_or_excluded_pairs'],
    'temp_tables': ['own_items'],
}) }}

-- The replayed models read these tables as they are stored.
{%- for name in list_evaluation_parents() %}
-- depends_on: {{ ref('kindred', name) }}
{%- endfor %}
with {{ render_training_models() }}
users as (
    select user_key from training__user_counts where {{ is_recipient('user_key') }}
),

popular_items as (
    {{ select_popular_fill(k, 'users', 'training__int_popularity_ranking', 'training__int_seen_or_excluded_pairs') }}
),

excluded_pairs as (
    select user_key, item_key from {{ ref('kindred', 'exclusions') if is_input_configured('exclusions') else 'training__history where false' }}
),

-- The baseline where people buy again: a user's own items by event count, then by recent popularity.
own_items as (
    select user_key, item_key, cast(rank as int) as rank
    from (
        select
            events.user_key,
            events.item_key,
            row_number() over (partition by events.user_key order by count(*) desc, ranking.rank asc) as rank
        from training__event_history as events
        inner join training__int_popularity_ranking as ranking on events.item_key = ranking.item_key
        anti join excluded_pairs on events.user_key = excluded_pairs.user_key and events.item_key = excluded_pairs.item_key
        where events.user_key in (select users.user_key from users)
        group by events.user_key, events.item_key, ranking.rank
    ) as ranked
    where rank <= {{ k }}
),

own_items_fill as (
    {{ select_popular_fill(k, 'users', 'training__int_popularity_ranking', 'excluded_pairs', 'own_items') }}
)

-- What each method would have recommended, had it known only the training events.
select 'popularity' as method, user_key, item_key, rank from popular_items
union all
select 'user_frequency' as method, user_key, item_key, rank from own_items
union all
select 'user_frequency' as method, user_key, item_key, rank from own_items_fill
{%- for method, name in methods.items() %}
union all
select '{{ method }}' as method, user_key, item_key, rank from training__{{ name }}
{%- endfor %}
