{#-
    The similarity measures, in Mahout's four parts:
      normalize   what is done to a vector's ratings first: get_measure_weight()
      norm        the sum of its squared weights; without ratings, its size
      aggregate   the dot product of two vectors; without ratings, how many entries they share
      similarity  the formula over those: similarity()
-#}
{% macro similarity(measure, shared, a, b, total) %}
    {{ return(adapter.dispatch('similarity', 'kindred')(measure, shared, a, b, total)) }}
{% endmacro %}

{% macro default__similarity(measure, shared, a, b, total) -%}
    {%- set distance = '(' ~ a ~ ' + ' ~ b ~ ' - 2 * ' ~ shared ~ ')' -%}
    {%- if measure in ['cosine', 'pearson'] -%}
        {#- Squaring first makes equal fractions tie: 1 of 3 x 1 and 3 of 3 x 9. -#}
        case when {{ shared }} > 0 then sqrt({{ shared }} * {{ shared }} / ({{ a }} * {{ b }})) else 0 end
    {%- elif measure == 'cooccurrence' -%}
        {{ shared }}
    {%- elif measure == 'tanimoto' -%}
        {{ shared }} / ({{ a }} + {{ b }} - {{ shared }})
    {%- elif measure == 'cityblock' -%}
        1 / (1 + {{ distance }})
    {%- elif measure == 'euclidean' -%}
        {#- The distance between two equal fractional vectors is rounding error. -#}
        case when {{ distance }} > 1e-13 * ({{ a }} + {{ b }}) then 1 / (1 + sqrt({{ distance }})) else 1 end
    {%- elif measure == 'loglikelihood' -%}
        {{ kindred.round_score('1 - 1 / (1 + ' ~ kindred.g_squared(shared, a, b, total) ~ ')') }}
    {%- endif -%}
{%- endmacro %}

{#- Dunning's G² for the two-by-two table of having one and having the other. -#}
{% macro g_squared(shared, a, b, total) -%}
    {%- set not_a, not_b = total ~ ' - ' ~ a, total ~ ' - ' ~ b -%}
    greatest(2 * (
        ({{ g_term(shared, a, b, total) }} + {{ g_term(not_a ~ ' - ' ~ b ~ ' + ' ~ shared, not_a, not_b, total) }})
        + ({{ g_term(a ~ ' - ' ~ shared, a, not_b, total) }} + {{ g_term(b ~ ' - ' ~ shared, not_a, b, total) }})
    ), 0)
{%- endmacro %}

{% macro g_term(observed, row, column, total) -%}
    case
        when {{ observed }} > 0 and ({{ row }}) * ({{ column }}) > 0
            then ({{ observed }}) * ln(({{ observed }}) * {{ total }} / (({{ row }}) * ({{ column }})))
        else 0
    end
{%- endmacro %}

{#- A rating as the measure uses it, given the mean of its vector; none for a measure that only counts. -#}
{% macro get_measure_weight(measure, rating, mean) %}
    {{ return({'cosine': rating, 'euclidean': rating, 'pearson': rating ~ ' - ' ~ mean}.get(measure)) }}
{% endmacro %}
