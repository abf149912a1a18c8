{#- In a package, dbt would point a test at the host's model of the same name. So tests run in Kindred's own project only. -#}

{% test not_null(model, column_name) %}
{{ config(enabled=project_name == 'kindred') }}

select * from {{ model }} where {{ column_name }} is null

{% endtest %}

{% test unique_key(model, column_name) %}
{{ config(enabled=project_name == 'kindred') }}

select {{ column_name }}
from {{ model }}
group by {{ column_name }}
having count(*) > 1 or {{ column_name }} is null

{% endtest %}
