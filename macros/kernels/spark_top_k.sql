{#- Splits a top-K product into Spark tasks by row and by candidate, never by inner key, so a hot item cannot skew it. -#}
{% macro run_top_k_in_blocks(request) %}
    {% set inputs, is_similarity = request.inputs, 'rows' in request.inputs %}
    {% set row_block_count, candidate_block_count = count_top_k_blocks(inputs) %}
    {% set block_count = row_block_count * candidate_block_count %}
    {% if is_similarity and block_count == 1 %}
        {{ return(select_transform(request, 1)) }}
    {% endif %}

    {% set grid = 'inner join range(' ~ block_count ~ ') as grid (block) on ' %}
    {% set row_join = grid ~ 'pmod(hash(key, 0), ' ~ row_block_count ~ ') = pmod(block, ' ~ row_block_count ~ ')' %}
    {% set candidate_join = grid ~ 'pmod(hash(key), ' ~ candidate_block_count ~ ') = block div ' ~ row_block_count %}
    {% set entry_join %}
        inner join (
            {%- if is_similarity %}
            select key as required_key, block from (select row_key as key from ({{ select_kernel_input(inputs.rows) }})) {{ row_join }}
            union
            select key, block from (select candidate_key as key from ({{ select_kernel_input(inputs.candidates) }})) {{ candidate_join }}
            {%- else %}
            select distinct inner_key as required_key, cast(pmod(hash(row_key, 0), {{ row_block_count }}) as bigint) as block
            from ({{ select_kernel_input(inputs.left) }})
            {%- endif %}
        ) on key = required_key
    {% endset %}
    {% set joins = {'rows': row_join, 'left': entry_join} if is_similarity else {'left': row_join, 'excluded': row_join, 'right': entry_join} %}
    {% for name, input in inputs.items() %}
        {% do input.update(block_join=joins.get(name, candidate_join)) %}
    {% endfor %}
    {% if candidate_block_count == 1 %}
        {{ return(select_transform(request, block_count)) }}
    {% endif %}

    {#- Each block of candidates has its own top K. -#}
    {% set partial_lists %}
        (
            select partial.row_key, partial.candidate_key, candidates.candidate_id, partial.score, partial.support
            from {{ select_transform(request, block_count) }} as partial
            inner join ({{ select_kernel_input(inputs.candidates) }}) as candidates on partial.candidate_key = candidates.candidate_key
        )
    {% endset %}
    {{ return('(' ~ select_first_k(partial_lists, 'score desc', request.options.k) ~ ')') }}
{% endmacro %}

{#- The number of blocks of rows, and of candidates. Each block of rows gets its own copy of the candidates, so few are best. -#}
{% macro count_top_k_blocks(inputs) %}
    {% set query %}
        select
            {%- if 'rows' not in inputs %}
            count(*) as row_entry_count, 0 as candidate_entry_count,
            {%- elif 'weight' in inputs.left.columns %}
            count(*) as row_entry_count, count(*) as candidate_entry_count,
            {%- else %}
            {#- Without weights, a norm is a number of entries. #}
            (select coalesce(sum(norm), 0) from ({{ select_kernel_input(inputs.rows) }})) as row_entry_count,
            (select coalesce(sum(norm), 0) from ({{ select_kernel_input(inputs.candidates) }})) as candidate_entry_count,
            {%- endif %}
            {#- A range has one partition per core. #}
            (select max(partition_id) + 1 from (select spark_partition_id() as partition_id from range(10000))) as core_count
        {{ 'from ' ~ inputs.left['from'] if 'rows' not in inputs or 'weight' in inputs.left.columns }}
    {% endset %}
    {% set row_entry_count, candidate_entry_count, core_count = run_query(query)[0] | map('int') %}
    {% set limit = get_config('runtime').spark_block_entries %}
    {#- In scoring, each weight brings a whole list with it. -#}
    {% set work = [row_entry_count, candidate_entry_count] | min if 'rows' in inputs else 10 * row_entry_count %}
    {% set has_large_lists = 'rows' not in inputs and work > core_count * limit and query_row_count(inputs.right['from']) > limit %}
    {% set min_block_count = (work if has_large_lists else row_entry_count) // limit + 1 %}
    {% set parallel_block_count = [4 * work // limit + 1, core_count] | min %}
    {{ return([[min_block_count, parallel_block_count] | max, candidate_entry_count // limit + 1]) }}
{% endmacro %}
