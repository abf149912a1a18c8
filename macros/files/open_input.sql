{#- An input, ready to select from. _files.yml describes the arguments and the result. -#}
{% macro open_input(name_or_config, stored_state=none, skip_unchanged_files=false, location=none, scope=none) %}
    {% set config = get_config(name_or_config) if name_or_config is string else name_or_config %}
    {% if config is none %}
        {#- dbt also parses disabled models. -#}
        {{ return({
            'rows': '(select 1)', 'type_categories': {}, 'types': {}, 'names': {}, 'location': '', 'config': {},
            'state': {}, 'file_count': none, 'formats': {},
        }) }}
    {% endif %}
    {% set location = location or render_input_location(config) %}
    {% set stored_state = stored_state or {} %}
    {% set skipped_signatures = stored_state.get('files', []) if skip_unchanged_files else [] %}
    {% set stored_options = stored_state.get('parse_options', {}) %}

    {% set cache = get_run_cache('inputs') %}
    {% set key = local_md5([config, location, skipped_signatures, stored_options, (scope or {}).get('lower_bound')] | string) %}
    {% if key not in cache %}
        {% do cache.update({key: inspect_input(config, location, skipped_signatures, stored_options, scope)}) %}
    {% endif %}
    {% do run_once_per_session(cache[key].setup_statements) if cache[key].setup_statements %}
    {{ return(cache[key]) }}
{% endmacro %}

{#- Text that changes whenever the input's files do. None for a table or view. -#}
{% macro get_input_fingerprint(name_or_config, location=none) %}
    {% set config = get_config(name_or_config) if name_or_config is string else name_or_config %}
    {% set location = location or (render_input_location(config) if config) %}
    {% if not (execute and config and is_file_input(config, location)) %}
        {{ return(none) }}
    {% endif %}
    {{ return(local_md5(list_files(config.label, location) | map(attribute='signature') | join)) }}
{% endmacro %}

{#- Rendering `from` while dbt parses is what makes a ref() in it a dependency. -#}
{% macro render_input_location(config) %}
    {% set is_jinja = modules.re.search('\\{\\{.*\\b(ref|source|env_var|var)\\s*\\(', config['from']) %}
    {% set location = render(config['from']) | trim if is_jinja else config['from'] %}
    {% if '__dbt__cte__' in location %}
        {% do raise_error(config.label ~ ' cannot read an ephemeral model. Make that model a view.') %}
    {% endif %}
    {{ return(location) }}
{% endmacro %}

{% macro is_file_input(config, location) %}
    {% set is_path = modules.re.search('(?i)[/*]|\\.(csv|tsv|txt|dat|data|jsonl?|ndjson|parquet|pq|gz|zst|xls[xmb]?|ods|zip)$', location) %}
    {{ return(config.get('folders') or (is_path and not modules.re.search('\\b(ref|source)\\s*\\(', config['from']))) }}
{% endmacro %}

{% macro inspect_input(config, location, skipped_signatures, stored_options, scope) %}
    {% set is_file = is_file_input(config, location) %}
    {% set files = none %}
    {% do prepare_connection() if execute %}
    {#- `dbt compile` and `dbt docs generate` must work before a table that `from` names is built. -#}
    {% if not execute or not (is_file or flags.WHICH in ['run', 'build', 'retry']) %}
        {% set sources = [{'sql': location, 'types': none}] %}
    {% elif is_file and not config.get('folders') %}
        {% set sources, files = adapter.dispatch('open_files', 'kindred')(config, location, skipped_signatures) %}
    {% else %}
        {% set sql = adapter.dispatch('read_label_directories', 'kindred')(config.label, location) if is_file else location %}
        {% set sources = [{'sql': sql, 'types': get_column_types(sql)}] %}
    {% endif %}

    {% set input = resolve_columns(config, sources) %}
    {% set formats, parse_options = infer_formats(config, dict(input, scope=none if files else scope), stored_options) %}
    {% set is_single_file = files and files | map(attribute='path') | list == [location] %}
    {{ return({
        'rows': select_input_rows(config, input, formats, is_single_file),
        'type_categories': input.type_categories,
        'types': input.types,
        'names': input.names,
        'formats': formats,
        'location': location,
        'config': config,
        'state': {'parse_options': parse_options, 'files': (files or []) | map(attribute='signature') | list},
        'file_count': files | length if files else none,
        'setup_statements': sources | map(attribute='setup_statements', default=[]) | sum(start=[]),
    }) }}
{% endmacro %}
