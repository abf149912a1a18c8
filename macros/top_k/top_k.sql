{#-
    The best `k` candidates for each row of a sparse matrix product; every neighbor and recommendation table is one.
    The SQL here is the definition, and the kernel in udfs/kindred_udfs/top_k computes the same rows.
    _top_k.yml describes the arguments.
-#}
{% macro top_k_similar(measure, k, entries, rows, candidates, is_weighted=false, totals=none) %}
    {%- set total = '(select * from ' ~ totals ~ ')' if measure == 'loglikelihood' else 0 -%}
    {%- set inputs = {
        'left': {'from': entries, 'columns': dict({'row_key': 'int32', 'inner_key': 'int32'}, **({'weight': 'float64'} if is_weighted else {}))},
        'rows': {'from': rows, 'columns': {'row_key': 'int32', 'norm': 'float64', 'threshold': 'float64'}},
        'candidates': {'from': candidates, 'columns': {'candidate_key': 'int32', 'candidate_id': 'string', 'norm': 'float64'}},
    } -%}
    {%- set score = similarity(measure, 'pairs.support', 'row_norms.norm', 'candidates.norm', 'cast(' ~ total ~ ' as double)') -%}
    {%- call call_kernel('top_k', {'formula': measure, 'k': k, 'total': total}, inputs, get_top_k_columns()) %}
        with top_k_entries as ({{ select_kernel_input(inputs.left) }}),

        top_k_rows as ({{ select_kernel_input(inputs.rows) }}),

        top_k_candidates as ({{ select_kernel_input(inputs.candidates) }}),

        top_k_pairs as (
            select
                entries.row_key,
                other_entries.row_key as candidate_key,
                {{ 'sum(entries.weight * other_entries.weight)' if is_weighted else 'cast(count(*) as double)' }} as support
            from top_k_entries as entries
            inner join top_k_entries as other_entries on entries.inner_key = other_entries.inner_key and entries.row_key != other_entries.row_key
            where entries.row_key in (select row_key from top_k_rows)
                and other_entries.row_key in (select candidate_key from top_k_candidates)
            group by entries.row_key, other_entries.row_key
        ),

        top_k_scores as (
            select pairs.*, candidates.candidate_id, row_norms.threshold, {{ round_score(score) if is_weighted else score }} as score
            from top_k_pairs as pairs
            inner join top_k_rows as row_norms on pairs.row_key = row_norms.row_key
            inner join top_k_candidates as candidates on pairs.candidate_key = candidates.candidate_key
        )

        {{ select_first_k('(select * from top_k_scores where score > 0 and score >= threshold)', 'score desc', k) }}
    {% endcall -%}
{% endmacro %}

{% macro top_k_scored(formula, k, weights, lists, candidates, excluded=none, is_weighted=false, is_labelled=false) %}
    {%- set label = {'label': 'int32'} if is_labelled else {} -%}
    {%- set inputs = {
        'left': {'from': weights, 'columns': dict({'row_key': 'int32', 'inner_key': 'int32', 'weight': 'float64'}, **label)},
        'right': {'from': lists, 'columns': dict({'inner_key': 'int32', 'candidate_key': 'int32'}, **({'weight': 'float64'} if is_weighted else {}))},
        'candidates': {'from': candidates, 'columns': {'candidate_key': 'int32', 'candidate_id': 'string'}},
        'excluded': {'from': excluded or '(select 0, 0 where false)', 'columns': {'row_key': 'int32', 'candidate_key': 'int32'}},
    } -%}
    {%- set value = 'lists.weight' if is_weighted else '1e0' -%}
    {%- set term = '(weights.weight * ' ~ value ~ ')' -%}
    {%- call call_kernel('top_k', {'formula': formula, 'k': k, 'total': 0}, inputs, dict(get_top_k_columns(), **label)) %}
        with top_k_pairs as (
            select
                weights.row_key,
                lists.candidate_key,
                {%- if is_labelled %}
                {{ max_by('weights.label', [term, '-weights.label']) }} as label,
                {%- endif %}
                count(*) as term_count,
                max({{ term }}) as max_term,
                {{ exact_sum('abs(' ~ value ~ ')') }} as divisor,
                {{ exact_sum(term) }} as total
            from ({{ select_kernel_input(inputs.left) }}) as weights
            inner join ({{ select_kernel_input(inputs.right) }}) as lists on weights.inner_key = lists.inner_key
            group by weights.row_key, lists.candidate_key
        ),

        top_k_scores as (
            select
                pairs.*,
                candidates.candidate_id,
                {{ {'sum': round_score('total'), 'max': 'max_term', 'mean': round_score('total / divisor')}[formula] }} as score,
                {{ round_score('divisor' if formula == 'mean' else 'total') }} as support
            from top_k_pairs as pairs
            inner join ({{ select_kernel_input(inputs.candidates) }}) as candidates on pairs.candidate_key = candidates.candidate_key
            anti join ({{ select_kernel_input(inputs.excluded) }}) as excluded
                on pairs.row_key = excluded.row_key and pairs.candidate_key = excluded.candidate_key
            where term_count >= {{ 2 if formula == 'mean' else 1 }}
        )

        {{ select_first_k('top_k_scores', 'score desc, support desc', k, is_labelled) }}
    {% endcall -%}
{% endmacro %}

{% macro select_first_k(pairs, order, k, is_labelled=false) -%}
    select row_key, candidate_key, cast(rank as int) as rank, score, support{{ ', label' if is_labelled }}
        from (select *, row_number() over (partition by row_key order by {{ order }}, candidate_id) as rank from {{ pairs }} as pairs) as ranked
        where rank <= {{ k }}
{%- endmacro %}

{% macro get_top_k_columns() %}
    {{ return({'row_key': 'int32', 'candidate_key': 'int32', 'rank': 'int32', 'score': 'float64', 'support': 'float64'}) }}
{% endmacro %}
