{#-
    Slices bound the memory of scoring. Each scans the events and hashes the items again, so they have 250,000 users up to
    a million, and beyond that their number grows only with the square root. Other models read the same CTEs in one statement.
    A slice takes runs of consecutive keys, so that its scan skips most blocks of the candidates.
-#}
{% macro count_user_slices(relation) %}
    {% if model.name != 'top_picks' %}
        {{ return(1) }}
    {% endif %}
    {% set millions = query_scalar('select approx_count_distinct(user_key) from ' ~ relation ~ ' as users') | int / 1e6 %}
    {{ return(4 * [millions, millions ** 0.5] | min) }}
{% endmacro %}
