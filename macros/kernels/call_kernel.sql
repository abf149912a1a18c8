{#-
    A relation that the kernel `kindred_udfs.<name>` computes under the udf engine. The body of the call is the query
    that the sql engine runs. This only renders that query between two markers; apply_kernel() replaces it.
-#}
{% macro call_kernel(name, options, inputs, returns) -%}
    {%- for input in inputs.values() -%}
        {%- do input.update({'from': input['from'] | string}) -%}
    {%- endfor -%}
    {%- set request = {'kernel': name, 'options': options, 'inputs': inputs, 'returns': returns.items() | list} -%}
    /* kernel {{ tojson(request) | replace('*', '\\u002a') }} */ (
        {{- caller() }}
    ) /* end kernel */
{%- endmacro %}

{#- An input's columns, which match by position, under the kernel's names and types. -#}
{% macro select_kernel_input(input) -%}
    select {% for name, arrow_type in input.columns.items() %}cast({{ name }} as {{ get_sql_type(arrow_type) }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
        from {{ input['from'] }} as kernel_input ({{ input.columns | join(', ') }})
{%- endmacro %}

{% macro get_sql_type(arrow_type) %}
    {{ return({'int32': 'int', 'int64': 'bigint', 'float64': 'double', 'string': 'string'}[arrow_type]) }}
{% endmacro %}
