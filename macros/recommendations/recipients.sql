{#- A condition: whether a user gets recommendations. -#}
{% macro is_recipient(user_key) -%}
    {{ user_key ~ ' in (select recipients.user_key from ' ~ ref('kindred', 'recipients') ~ ' as recipients)' if is_input_configured('recipients') else 'true' }}
{%- endmacro %}
