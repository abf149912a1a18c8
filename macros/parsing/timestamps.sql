{#- A value as a UTC timestamp, or null. `format` is in strftime codes. -#}
{% macro parse_timestamp(value, type_category, format=none) -%}
    {%- if type_category == 'zoned' -%}
        {{ from_epoch_microseconds(to_epoch_microseconds(value)) }}
    {%- elif type_category in ['time', 'date'] -%}
        cast({{ value }} as timestamp)
    {%- elif format -%}
        {{ adapter.dispatch('parse_formatted_timestamp', 'kindred')(parse_id(value, type_category), format) }}
    {%- elif type_category != 'text' -%}
        {{ parse_epoch(value, 'cast(' ~ value ~ ' as double)') }}
    {%- else -%}
        {#- The first branch is a shortcut for epoch seconds. -#}
        case
            when {{ regexp_like('cast(' ~ value ~ ' as string)', '^[1-9][0-9]{8,10}$') }} then {{ from_epoch_microseconds('try_cast(cast(' ~ value ~ ' as string) as bigint) * 1000000') }}
            else coalesce({{ parse_iso_timestamp(trim_whitespace(value)) }}, {{ parse_epoch(value, parse_number(value, type_category)) }})
        end
    {%- endif -%}
{%- endmacro %}

{% macro from_epoch_microseconds(microseconds) -%}
    {{ adapter.dispatch('from_epoch_microseconds', 'kindred')(microseconds) }}
{%- endmacro %}

{% macro default__from_epoch_microseconds(microseconds) -%}
    make_timestamp({{ microseconds }})
{%- endmacro %}

{% macro spark__from_epoch_microseconds(microseconds) -%}
    timestamp_micros({{ microseconds }})
{%- endmacro %}

{#-
    The magnitude gives the unit. The gaps between the ranges exclude yyyyMMddHHmmss and yyyyMMddHHmmssSSS.
    `number` is `value` as a double, which is too coarse for nanoseconds, so those are rounded as decimals.
-#}
{% macro parse_epoch(value, number) -%}
    {%- set microseconds -%}
        case
            when not {{ is_finite(number) }} or {{ number }} < 1e8 then null
            when {{ number }} < 1e11 then cast(round({{ number }} * 1e6) as bigint)
            when {{ number }} <= 1e13 then cast(round({{ number }} * 1e3) as bigint)
            when {{ number }} between 1e14 and 1e16 then cast(round({{ number }}) as bigint)
            when {{ number }} between 1e17 and 9e18
                then cast({{ regexp_replace_all('cast(try_cast(' ~ value ~ ' as decimal(19, 0)) + 500 as string)', '...$', '') }} as bigint)
        end
    {%- endset -%}
    {{ from_epoch_microseconds(microseconds) }}
{%- endmacro %}

{#- The pattern excludes what only one target would read, such as `2026` or `infinity`. -#}
{% macro parse_iso_timestamp(text) -%}
    {%- set day = '^[0-9]{4}-[0-9]{2}-[0-9]{2}' -%}
    {%- set minute = '[T ](?:[01]?[0-9]|2[0-3]):[0-9]{2}' -%}
    {%- set second = ':[0-9]{2}(?:\\.[0-9]{1,9})?' -%}
    {%- set zone = ' ?(Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?)' -%}
    {%- set with_seconds = regexp_replace_all(text, '(' ~ day ~ minute ~ ')(' ~ second ~ ')?' ~ zone ~ '$', '\\1\\2\\3') -%}
    {%- set padded = regexp_replace_all(with_seconds, '(' ~ day ~ minute ~ ')([-+ZU])', '\\1:00\\2') -%}
    case
        when {{ regexp_like(text, day ~ '(' ~ minute ~ '(' ~ second ~ ')?)?$') }} then try_cast({{ text }} as timestamp)
        when {{ regexp_like(text, day ~ minute ~ '(' ~ second ~ ')?' ~ zone ~ '$') }} then
            {{ adapter.dispatch('parse_zoned_timestamp', 'kindred')(padded) }}
    end
{%- endmacro %}

{% macro default__parse_zoned_timestamp(text) -%}
    make_timestamp(epoch_us(try_cast(replace({{ text }}, 'UTC', 'Z') as timestamptz)))
{%- endmacro %}

{% macro spark__parse_zoned_timestamp(text) -%}
    try_cast({{ text }} as timestamp)
{%- endmacro %}

{#- %Y would read the 26 of 1/2/26 as the year 26. -#}
{% macro default__parse_formatted_timestamp(text, format) -%}
    {%- set time = 'make_timestamp(epoch_us(try_strptime(' ~ text ~ ', ' ~ kindred.quote_string(format) ~ ')))' -%}
    case when year({{ time }}) >= 1000 then {{ time }} end
{%- endmacro %}

{#- Spark needs the strftime codes as a Java pattern. -#}
{% macro spark__parse_formatted_timestamp(text, format) -%}
    {%- set codes = {
        '%Y': 'yyyy', '%y': 'yy', '%m': 'MM', '%d': 'dd', '%H': 'HH', '%I': 'hh', '%M': 'mm', '%S': 'ss',
        '%f': 'SSSSSS', '%p': 'a', '%b': 'MMM', '%B': 'MMMM', '%j': 'DDD', '%z': '[XXX][XX][X]', '%%': '%',
    } -%}
    {%- set parts = modules.re.findall('%-?.|[^%]+', format) -%}
    {%- set pattern = [] -%}
    {%- for part in parts -%}
        {%- set code = codes.get(part | replace('%-', '%')) -%}
        {%- if not part.startswith('%') -%}
            {%- do pattern.append("'" ~ part | replace("'", "''") ~ "'") -%}
        {%- elif not code -%}
            {%- do kindred.raise_error('on Spark, time_format cannot use ' ~ part ~ '. It can use ' ~ codes | join(' ') ~ '.') -%}
        {%- else -%}
            {#- One letter takes one digit or two, as strftime does, but only between separators. -#}
            {%- set is_delimited = not (loop.previtem | default('')).startswith('%') and not (loop.nextitem | default('')).startswith('%') -%}
            {%- do pattern.append(code[0] if is_delimited and code | length == 2 and code != 'yy' else code) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- do run_query('set spark.sql.legacy.timeParserPolicy = CORRECTED') if execute -%}
    {%- set time = 'try_to_timestamp(' ~ text ~ ', ' ~ kindred.quote_string(pattern | join) ~ ')' -%}
    {#- Java takes the year 99 for 2099, and strftime for 1999. -#}
    {{ time ~ ' - make_ym_interval(if(year(' ~ time ~ ') >= 2069, 100, 0))' if '%y' in parts else time }}
{%- endmacro %}
