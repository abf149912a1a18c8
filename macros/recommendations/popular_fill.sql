{#-
    The rows (user_key, item_key, rank) that extend the list of each of `users` to `length`, with the items of `ranking`
    (item_key, rank) that are neither in `lists` nor `excluded`. Those two have the columns user_key and item_key.
-#}
{% macro select_popular_fill(length, users, ranking, excluded, lists='(select 0 as user_key, 0 as item_key where false)') %}
    with short_lists as (
        select users.user_key, coalesce(sizes.item_count, 0) as item_count
        from {{ users }} as users
        left join (select user_key, count(*) as item_count from {{ lists }} as lists group by user_key) as sizes
            on users.user_key = sizes.user_key
        where coalesce(sizes.item_count, 0) < {{ length }}
    ),

    skipped_pairs as (
        select user_key, item_key
        from (select user_key, item_key from {{ excluded }} as pairs union all select user_key, item_key from {{ lists }} as lists) as pairs
        where user_key in (select user_key from short_lists)
    ),

    -- A user needs the ranking only down to `length` plus the number of items that are skipped for them.
    scan_depths as (
        select short_lists.user_key, short_lists.item_count, {{ length }} + count(skipped_pairs.item_key) as depth
        from short_lists
        left join skipped_pairs on short_lists.user_key = skipped_pairs.user_key
        group by short_lists.user_key, short_lists.item_count
    ),

    scanned_ranks as (
        select user_key, item_count, {{ unnest_range('least(depth, max_rank)') }} as popularity_rank
        from scan_depths
        cross join (select greatest(count(*), 1) as max_rank from {{ ranking }} as ranking) as sizes
    ),

    fill_candidates as (
        select
            scanned_ranks.user_key,
            ranking.item_key,
            scanned_ranks.item_count + row_number() over (partition by scanned_ranks.user_key order by ranking.rank) as rank
        from scanned_ranks
        inner join {{ ranking }} as ranking on scanned_ranks.popularity_rank = ranking.rank
        anti join skipped_pairs on scanned_ranks.user_key = skipped_pairs.user_key and ranking.item_key = skipped_pairs.item_key
    )

    select user_key, item_key, cast(rank as int) as rank from fill_candidates where rank <= {{ length }}
{% endmacro %}
