{#- Detects that an input has changed since a table read it. -#}

{#- Those of `meta.inputs` that are configured. -#}
{% macro get_input_names(node) %}
    {% set names = [] %}
    {% for name in node.config.meta.get('inputs', []) if get_input_config(name) %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{#- An input that has no var of its own, such as `test_events`, has a macro `get_<name>_config`. -#}
{% macro get_input_config(name) %}
    {{ return(get_config(name) if name in get_input_rules() else kindred['get_' ~ name ~ '_config']()) }}
{% endmacro %}

{#-
    The location of an input, and a fingerprint of its files or else a checksum of its rows. `scope` may hold a
    `lower_bound` and `watermark_type`, which limit the checksum to the rows that the next run reads.
-#}
{% macro get_input_version(name, scope=none, location=none) %}
    {% set input_config, cache = get_input_config(name), get_run_cache('input_versions') %}
    {% set location = location or render_input_location(input_config) %}
    {% set scope = {'lower_bound': scope.lower_bound, 'watermark_type': scope.watermark_type} if scope and scope.get('lower_bound') else {} %}
    {% set cache_key = tojson([name, location, scope]) %}
    {% if cache_key not in cache %}
        {% set fingerprint = get_input_fingerprint(input_config, location) or query_input_checksum(input_config, location, scope) %}
        {% do cache.update({cache_key: dict(scope, location=location, fingerprint=fingerprint)}) %}
    {% endif %}
    {{ return(cache[cache_key]) }}
{% endmacro %}

{% macro query_input_checksum(input_config, location, scope) %}
    {% set opened = get_run_cache('inputs').values() | list | selectattr('config', 'eq', input_config) | selectattr('location', 'eq', location) %}
    {% set input = opened | first | default(none) or open_input(input_config, location=location, scope=scope) %}
    {% do prepare_connection() %}
    {% set query %}
        select concat(count(*), ':', coalesce(cast({{ sum_row_hashes(input.names | list) }} as string), ''))
        from {{ input.rows }} as input_rows
        where {{ is_at_or_above_lower_bound(input, scope) }}
    {% endset %}
    {{ return(query_scalar(query)) }}
{% endmacro %}

{% macro has_changed_inputs(metadata) %}
    {% for name, version in metadata.input_versions.items() if version != get_input_version(name, version, version.location) %}
        {{ return(true) }}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
