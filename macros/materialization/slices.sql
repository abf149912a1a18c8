{#-
    `meta.sliced`: the final select runs once per slice of `slice_key`. DuckDB gives one thread 122,880 rows at a time,
    however long their texts, so slices let it use every core. They also bound the memory of a statement.
-#}
{% macro mark_slice_filter(query, meta, plan) %}
    {% if 'slice_count' not in plan %}
        {% do plan.update(slice_count=adapter.dispatch('count_slices', 'kindred')(meta.slice_count, '(' ~ query ~ '\n)')) %}
    {% endif %}
    {% set condition = meta.get('slice_key', 'doc_key') ~ ' % ' ~ plan.slice_count ~ ' = :slice_index' %}
    {{ return('select * from (' ~ query ~ '\n) as unsliced where ' ~ condition if plan.slice_count > 1 else query) }}
{% endmacro %}

{% macro default__count_slices(macro_name, relation) %}
    {{ return(kindred[macro_name](relation) | round(0, 'ceil') | int) }}
{% endmacro %}

{#- Spark splits the work itself. -#}
{% macro spark__count_slices(macro_name, relation) %}
    {{ return(1) }}
{% endmacro %}

{#- Returns the first statement's query, and adds the others to `plan`. A statement has two slices per thread, or one. -#}
{% macro expand_slices(query, plan) %}
    {% if plan.get('slice_count', 1) <= 1 %}
        {{ return(query) }}
    {% endif %}
    {% set slices = [] %}
    {% for index in range(plan.slice_count) %}
        {% do slices.append('select * from (' ~ query | replace(':slice_index', index) ~ '\n) as slice') %}
    {% endfor %}
    {% set batch_size = 1 if model.config.meta.get('sequential_slices') else 2 * query_scalar("select current_setting('threads')") | int %}
    {% set statements = slices | batch(batch_size) | map('join', ' union all ') | list %}
    {% do plan.extra_queries.extend(statements[1:]) %}
    {{ return(statements[0]) }}
{% endmacro %}
