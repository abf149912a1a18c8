{#- `kindred_bayes.calibration`, or its default: the weightings that reproduce Mahout keep Mahout's labels. -#}
{% macro get_calibration() %}
    {% set bayes = get_config('bayes') %}
    {{ return(bayes.calibration or ('learned' if bayes.weighting == 'balanced' else 'temperature')) }}
{% endmacro %}

{#-
    The three inputs of calibration, for a relation with one row per doc_key and label_index.
    A score within a relative 1e-11 of the document's best differs only by rounding, and is made equal to it.
-#}
{% macro select_calibration_signals(scores) -%}
    select
        doc_key,
        label_index,
        score,
        score - best_score - {{ fixed_point_sum('(score - best_score) / label_count') }} over document as centered_score,
        centered_affinity,
        centered_affinity / sqrt(
            {{ fixed_point_sum('centered_affinity * centered_affinity / label_count') }} over document
            + 1e-3 * mean_affinity * mean_affinity + 1e-12
        ) as relative_affinity
    from (
        select
            doc_key,
            label_index,
            case when score >= best_score - 1e-11 * abs(best_score) then best_score else score end as score,
            best_score,
            label_count,
            total_affinity / label_count as mean_affinity,
            affinity - total_affinity / label_count as centered_affinity
        from (
            select
                *,
                count(*) over document as label_count,
                max(score) over document as best_score,
                {{ fixed_point_sum('affinity') }} over document as total_affinity
            from {{ scores }}
            window document as (partition by doc_key)
        ) as with_totals
    ) as with_ties
    window document as (partition by doc_key)
{%- endmacro %}

{% macro log_calibration_method(weights, plan) %}
    {% set method = query_scalar('select method from ' ~ weights ~ ' as weights limit 1') %}
    {% if method not in ['per_label', 'temperature'] %}
        {% set reason = 'the udf engine is not in use' if get_engine() != 'udf' else 'there are few training documents' %}
        {% do log('Kindred: Bayes labels get a simpler correction (`' ~ method ~ '`), because ' ~ reason ~ '.', info=true) %}
    {% endif %}
{% endmacro %}
