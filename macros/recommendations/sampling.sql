{#-
    The rows (user_key, item_key) of `likes` beyond the first `sample_size` of each `partition_key`.
    A `group_key` is a further column, whose groups are sampled separately.
    Ordering by a hash of the ids makes the sample the same for every run, target and row order.
-#}
{% macro select_likes_beyond_sample(likes, partition_key, sample_size, user_ids, item_ids, group_key=none) -%}
    {%- set group_column = 'likes.' ~ group_key ~ ', ' if group_key else '' -%}
    select {{ group_key ~ ', ' if group_key }}user_key, item_key
    from (
        select
            {{ group_column }}likes.user_key,
            likes.item_key,
            row_number() over (partition by {{ group_column }}likes.{{ partition_key }} order by md5(item_ids.item_id || ':' || user_ids.user_id)) as sample_rank
        from {{ likes }} as likes
        inner join {{ item_ids }} as item_ids on likes.item_key = item_ids.item_key
        inner join {{ user_ids }} as user_ids on likes.user_key = user_ids.user_key
    ) as ranked
    where sample_rank > {{ sample_size }}
{%- endmacro %}
