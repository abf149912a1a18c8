{#- Days since 1970, with the fraction, so that time arithmetic is the same on both targets. -#}
{% macro to_epoch_days(timestamp) -%}
    ({{ to_epoch_microseconds(timestamp) }} / 864e8)
{%- endmacro %}

{#- A weight that halves every `half_life` days. Without event times `age` is null, and the weight is 1. -#}
{% macro get_recency_weight(age, half_life) -%}
    coalesce(power(5e-1, ({{ age }}) / {{ half_life }}), 1)
{%- endmacro %}

{#- `days` may have a fraction, and is rounded to seconds. -#}
{% macro add_days(timestamp, days) -%}
    {{ from_epoch_microseconds(to_epoch_microseconds(timestamp) ~ ' + cast(floor((' ~ days ~ ') * 86400 + 5e-1) as bigint) * 1000000') }}
{%- endmacro %}
