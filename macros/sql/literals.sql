{#- Any text as a literal. -#}
{% macro quote_string(text) %}
    {{ return(adapter.dispatch('quote_string', 'kindred')(text | string)) }}
{% endmacro %}

{% macro default__quote_string(text) %}
    {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}

{#- Spark would read backslashes as escapes and ${...} as a variable. -#}
{% macro spark__quote_string(text) %}
    {{ return("'" ~ text.replace('\\', '\\\\').replace("'", "\\'").replace('$', '\\u0024') ~ "'") }}
{% endmacro %}

{#- Not every adapter's quote() escapes a quote inside the name. -#}
{% macro quote_identifier(name) %}
    {% set quote = adapter.quote('')[0] %}
    {{ return(quote ~ name | replace(quote, quote ~ quote) ~ quote) }}
{% endmacro %}

{#- With an exponent, both targets read a number as a double and not as a decimal. -#}
{% macro format_double(number) %}
    {% set text = number | float | string %}
    {{ return(text if 'e' in text else text ~ 'e0') }}
{% endmacro %}
