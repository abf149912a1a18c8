{{ enable_if(is_module_enabled('evaluation')) }}
{{ config(materialized='ephemeral') }}

-- A method that has produced no list is still measured.
select 'popularity' as method
{%- for method in get_evaluated_methods() %}
union all
select '{{ method }}' as method
{%- endfor %}
