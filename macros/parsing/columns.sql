{#-
    A column of `input.rows`, selected under the alias `input_rows`, as a value of `value_type`:
    id, number, timestamp, boolean or text. Null where the value is unreadable, or the input has no such column.
-#}
{% macro parse_column(input, column, value_type) -%}
    {%- set value, type_category = 'input_rows.' ~ column, input.type_categories.get(column) -%}
    {%- if not type_category -%}
        cast(null as {{ {'id': 'string', 'text': 'string', 'number': 'double'}.get(value_type, value_type) }})
    {%- elif value_type == 'id' -%}
        {{ parse_id(value, type_category) }}
    {%- elif value_type == 'number' -%}
        {%- set format = input.formats.numbers.get(column) or {'decimal_separator': input.formats.decimal_separator or '.'} -%}
        {%- do raise_error(format.error) if format.error -%}
        {%- if type_category == 'text' -%}
            coalesce({{ parse_number(normalize_number_text(value, format), 'text') }}, {{ parse_typeset_number(value, format) }})
        {%- else -%}
            {{ parse_number(value, type_category) }}
        {%- endif -%}
    {%- elif value_type == 'timestamp' -%}
        {%- do raise_error(input.formats.time.error) if input.formats.time.error and type_category == 'text' -%}
        {{ parse_timestamp_as(value, type_category, input.formats.time, accepts_iso=column == 'loaded_at') }}
    {%- elif value_type == 'boolean' -%}
        {{ parse_boolean(value) }}
    {%- else -%}
        {{ convert_to_text(value, type_category) }}
    {%- endif -%}
{%- endmacro %}

{#- Number text with a decimal point and no thousands separators. `format` is from infer_number_format(). -#}
{% macro normalize_number_text(text, format) -%}
    {%- set text = 'translate(' ~ text ~ ", ',.', '.,')" if format.decimal_separator == ',' else text -%}
    {%- if format.has_thousands -%}
        case when {{ regexp_like(text, '^\\s*[-+]?[1-9][0-9]{0,2}([, \u00a0\u202f][0-9]{3})+(\\.[0-9]*)?\\s*$') }}
            then {{ regexp_replace_all(text, '[, \u00a0\u202f]', '') }} else {{ text }} end
    {%- else -%}
        {{ text }}
    {%- endif -%}
{%- endmacro %}

{#- A number with full-width digits, a typographic minus sign, or an accountant's negative: (1.5) or 1.5-. -#}
{% macro parse_typeset_number(text, format) -%}
    {%- set ascii_text = 'translate(' ~ text ~ ", '０１２３４５６７８９．，－−', '0123456789.,--')" -%}
    {%- set signed_text = regexp_replace_all(ascii_text, '^\\s*(?:\\(([0-9.,]+)\\)|([0-9.,]+)-)\\s*$', '-\\1\\2') -%}
    try_cast(regexp_extract({{ normalize_number_text(signed_text, format) }}, {{ quote_string('^\\s*(-?[0-9]+(?:\\.[0-9]+)?)\\s*$') }}, 1) as double)
{%- endmacro %}

{#- `format` is from infer_time_format(). A configured time_format excludes other spellings, unless `accepts_iso`. -#}
{% macro parse_timestamp_as(value, type_category, format, accepts_iso=false) -%}
    {%- if format.configured and not accepts_iso -%}
        {{ parse_timestamp(value, type_category, format.configured) }}
    {%- elif type_category == 'text' and format.patterns -%}
        coalesce({% for pattern in format.patterns %}{{ parse_timestamp(value, 'text', pattern) }}, {% endfor %}{{ parse_timestamp(value, 'text') }})
    {%- else -%}
        {{ parse_timestamp(value, type_category) }}
    {%- endif -%}
{%- endmacro %}
