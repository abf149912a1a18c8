{#- Running queries from macros. -#}

{% macro query_scalar(query) %}
    {{ return(run_query(query)[0][0]) }}
{% endmacro %}

{#- `relation` is a table or a query in parentheses. -#}
{% macro query_row_count(relation) %}
    {{ return(query_scalar('select count(*) from ' ~ relation ~ ' as counted') | int) }}
{% endmacro %}

{#- The columns of a `from` clause, as {name: type}. -#}
{% macro get_column_types(relation) %}
    {% set columns = {} %}
    {% for row in run_query('describe select * from ' ~ relation) %}
        {% do columns.update({row[0]: row[1]}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{#- For SQL that returns nothing. run_query() would fetch from it, which fails on a Spark 3.5 server. -#}
{% macro run_statement(sql) %}
    {% call statement('no_rows', auto_begin=false) %}{{ sql }}{% endcall %}
{% endmacro %}
