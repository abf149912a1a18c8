{#- Finds the watermark of a batch. A `time_unit` is a strftime format, the epoch units in a second, or 'none'. -#}

{#- The median value decides, so that an outlier does not. -#}
{% macro query_time_unit(relation, watermark_type) %}
    {% if watermark_type in ['time', 'date', 'text'] %}
        {{ return('none' if watermark_type == 'text' else '%Y-%m-%d %H:%M:%S') }}
    {% endif %}
    {#- Without an alias, Spark names the cast loaded_at, and sorts by that text. -#}
    {% set sample = run_query(
        'select cast(loaded_at as string) as value_text from (select loaded_at from ' ~ relation ~ ' as batch limit 1001) as sampled order by loaded_at'
    ) %}
    {% if not sample %}
        {{ return(none) }}
    {% endif %}
    {% set median = sample[(sample | length - 1) // 2][0] %}
    {% set median = median.split('.')[0] if watermark_type == 'number' else median %}
    {% set calendar = modules.re.fullmatch(
        '(?:19|20)\\d\\d(\\D?)(?:0[1-9]|1[0-2])(\\D?)(?:0[1-9]|[12]\\d|3[01])(?:(\\D?)[012]\\d)?(?:(\\D?)[0-5]\\d)?(?:(\\D?)[0-5]\\d)?', median
    ) %}
    {% if calendar %}
        {% set codes = ['%Y'] %}
        {% for separator in calendar.groups() if separator is not none %}
            {% do codes.append(separator ~ ['%m', '%d', '%H', '%M', '%S'][loop.index0]) %}
        {% endfor %}
        {{ return(codes | join) }}
    {% endif %}
    {% for scale in [1, 1000, 1000000, 1000000000] if watermark_type == 'number' and 1e9 <= median | int / scale <= 1.1 * run_started_at.timestamp() %}
        {{ return(scale) }}
    {% endfor %}
    {{ return('none') }}
{% endmacro %}

{#- The second highest value up to the run's start, so that neither future values nor one outlier hide later rows. -#}
{% macro query_watermark(relation, batch, time_unit) %}
    {% set limit = none if time_unit in [none, 'none'] else get_run_start_time(format=time_unit) if time_unit is string
        else run_started_at.timestamp() | int * time_unit %}
    {% set query %}
        select cast(max(loaded_at) as string)
        from (
            select min(loaded_at) as loaded_at
            from (
                select loaded_at from {{ relation }} as batch
                where {{ 'loaded_at <= ' ~ format_watermark(limit, batch.watermark_type) if limit else 'loaded_at is not null' }}
                order by loaded_at desc
                limit 2
            ) as highest
            having count(*) = 2
            {%- if batch.watermark %}
            union all
            select {{ format_watermark(batch.watermark, batch.watermark_type) }}
            {%- endif %}
        ) as candidates
    {% endset %}
    {% set watermark = query_scalar(query) %}
    {{ return(watermark.rstrip('0').rstrip('.') if watermark and batch.watermark_type == 'number' else watermark) }}
{% endmacro %}

{% macro subtract_lookback(watermark, watermark_type, time_unit, hours) %}
    {% if watermark_type == 'time' %}
        {% set time = modules.datetime.datetime.fromisoformat(watermark[:19]) %}
        {{ return((time - modules.datetime.timedelta(hours=hours)).isoformat(' ')) }}
    {% endif %}
    {{ return((watermark.split('.')[0] | int - (hours * 3600) | int * time_unit) | string if time_unit is number else watermark) }}
{% endmacro %}
