{#- A value of any type as text that the parsers read back without loss, whatever the session's time zone. -#}
{% macro convert_to_text(value, type_category, is_id=false) -%}
    {%- if type_category == 'binary' -%}
        {{ format_binary_id(value) if is_id else decode_utf8(value) }}
    {%- elif type_category == 'fraction' and is_id -%}
        {{ parse_id(value, type_category) }}
    {%- else -%}
        cast({{ parse_timestamp(value, type_category) if type_category in ['zoned', 'time'] else value }} as string)
    {%- endif -%}
{%- endmacro %}

{#- Bytes that spell printable UTF-8 are that text. Others are lower-case hex, as a UUID if there are 16. -#}
{% macro format_binary_id(value) -%}
    case
        when not {{ regexp_like(decode_utf8(value), '[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f]') }} and hex({{ decode_utf8(value) }}) = hex({{ value }})
            then {{ decode_utf8(value) }}
        else {{ regexp_replace_all('lower(hex(' ~ value ~ '))', '^(.{8})(.{4})(.{4})(.{4})(.{12})$', '\\1-\\2-\\3-\\4-\\5') }}
    end
{%- endmacro %}

{#- Invalid bytes are replaced. -#}
{% macro decode_utf8(value) -%}
    {{ adapter.dispatch('decode_utf8', 'kindred')(value) }}
{%- endmacro %}

{% macro default__decode_utf8(value) -%}
    decode({{ value }}, 'replace')
{%- endmacro %}

{#- A cast keeps invalid bytes, and a regular expression replaces them. -#}
{% macro spark__decode_utf8(value) -%}
    regexp_replace(cast({{ value }} as string), '^', '')
{%- endmacro %}
