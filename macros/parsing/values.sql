{#- Parsers that give the same result on both targets. `type_category` is from get_type_category(). -#}

{% macro get_type_category(data_type) %}
    {% set type = data_type | lower %}
    {% for type_category, pattern in {
        'nested': '(?s)(struct|map|array|union)[(<]|.*\\]$',
        'binary': 'blob$|binary$',
        'whole': 'u?(tiny|small|big|huge)?int(eger)?$|long$|short$|byte$',
        'fraction': '(double|float|real|decimal)',
        'zoned': 'timestamp with time zone$',
        'time': 'timestamp',
        'date': 'date$',
    }.items() if modules.re.match(pattern, type) %}
        {{ return(type_category) }}
    {% endfor %}
    {{ return('text') }}
{% endmacro %}

{#- Text without the spaces, tabs, line ends, no-break spaces and byte-order marks around it; null when nothing is left. -#}
{% macro trim_whitespace(value) -%}
    {{ adapter.dispatch('trim_characters', 'kindred')('cast(' ~ value ~ ' as string)', quote_string(' \t\r\n\u00a0\ufeff')) }}
{%- endmacro %}

{#- DuckDB's trim is slow, so it runs only where there is something to trim. -#}
{% macro default__trim_characters(text, characters) -%}
    case
        when ascii({{ text }}) between 33 and 159 and ascii(right({{ text }}, 1)) between 33 and 159 then {{ text }}
        else nullif(trim({{ text }}, {{ characters }}), '')
    end
{%- endmacro %}

{% macro spark__trim_characters(text, characters) -%}
    nullif(btrim({{ text }}, {{ characters }}), '')
{%- endmacro %}

{#- Parquet statistics leave NaN out, and DuckDB answers isnan() and range tests from them without looking. -#}
{% macro is_finite(number) -%}
    ({{ number }} - {{ number }} = 0)
{%- endmacro %}

{% macro parse_id(value, type_category) -%}
    {%- if type_category == 'whole' -%}
        cast({{ value }} as string)
    {%- elif type_category == 'fraction' -%}
        case
            when not {{ is_finite('cast(' ~ value ~ ' as double)') }} then null
            when {{ value }} = try_cast({{ value }} as decimal(38, 0)) then cast(cast({{ value }} as decimal(38, 0)) as string)
            else cast({{ value }} as string)
        end
    {%- else -%}
        case
            when contains(cast({{ value }} as string), '.0')
                then {{ regexp_replace_all(trim_whitespace(value), '^(-?(?:0|[1-9][0-9]*))\\.0+$', '\\1') }}
            else {{ trim_whitespace(value) }}
        end
    {%- endif -%}
{%- endmacro %}

{#- A finite decimal number, or null. Plain casts accept more: `4d`, `1_000`, `NaN`. -#}
{% macro parse_number(value, type_category, decimal_separator='.') -%}
    {%- if type_category in ['whole', 'fraction'] -%}
        case when {{ is_finite('cast(' ~ value ~ ' as double)') }} then cast({{ value }} as double) end
    {%- else -%}
        {%- set text = trim_whitespace(value) if decimal_separator == '.' else 'translate(' ~ trim_whitespace(value) ~ ", ',.', '.,')" -%}
        case
            when {{ regexp_like(text, '^[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]{1,2})?$') }} then try_cast({{ text }} as double)
        end
    {%- endif -%}
{%- endmacro %}

{% macro parse_boolean(value) -%}
    case
        when lower({{ trim_whitespace(value) }}) in ('true', 't', 'yes', 'y', '1', '1.0') then true
        when lower({{ trim_whitespace(value) }}) in ('false', 'f', 'no', 'n', '0', '0.0') then false
    end
{%- endmacro %}
