{#- The one way to read a setting: `get_config('user_cf').neighbors`. An input that is not set is none. -#}
{% macro get_config(name) %}
    {% set cache = get_run_cache('settings') %}
    {% if name not in cache %}
        {% do validate_adapter() %}
        {% set user_config = var('kindred_' ~ name, none) %}
        {% set inputs = get_input_rules() %}
        {% if name in inputs %}
            {% set user_config = get_demo_input(name) if user_config is none else user_config %}
            {% set values = none if user_config is none else build_input_config('kindred_' ~ name, user_config, inputs[name]) %}
        {% else %}
            {% set values = validate_config('kindred_' ~ name, {} if user_config is none else user_config, get_module_rules()[name]) %}
        {% endif %}
        {% do cache.update({name: values}) %}
    {% endif %}
    {{ return(cache[name]) }}
{% endmacro %}

{#- An input's settings. `columns` maps each column in use to the user's name for it, or its position. -#}
{% macro build_input_config(label, user_config, rules) %}
    {% set user_config = {'from': user_config} if user_config is string else user_config %}
    {% set keys = {'from': [none, 'text'], 'where': [none, 'text'], 'read_options': [{}, 'options'], 'null_values': [none, 'any']} %}
    {% for column in rules.required + rules.get('optional', []) %}
        {% do keys.update({column: [none, 'column']}) %}
    {% endfor %}
    {% do keys.update(rules.get('keys', {})) %}
    {% set values = validate_config(label, user_config, keys) %}
    {% if not values['from'] %}
        {% do raise_error(label ~ ' needs `from`: a file, a table, a ref() or a source().') %}
    {% endif %}
    {% if values.null_values is not none and (values.null_values is string or values.null_values is mapping
        or values.null_values is not iterable or values.null_values | reject('string') | list) %}
        {% do raise_error(label ~ '.null_values must be a list of quoted strings, such as ["NULL", "NA"], not `' ~ values.null_values ~ '`.') %}
    {% endif %}

    {% set by_position = values.read_options.get('header') is false %}
    {% set columns = {} %}
    {% for column in rules.required + rules.get('optional', []) %}
        {% if values[column] is integer and 'header' not in values.read_options and modules.re.search('(?i)\\.(csv|tsv|txt|dat|data)\\b', values['from']) %}
            {% do raise_error(label ~ '.' ~ column ~ ' is a position, so say whether the file has a header: read_options: {header: false} or true.') %}
        {% elif values[column] is not none %}
            {% do columns.update({column: values[column]}) %}
        {% elif column in rules.required %}
            {% do columns.update({column: loop.index if by_position else column}) %}
        {% endif %}
    {% endfor %}
    {% do values.update({'label': label, 'columns': columns, 'by_position': by_position}) %}
    {{ return(values) }}
{% endmacro %}

{#- Whether a module's tables are built: it is enabled, and its input is there. -#}
{% macro is_module_enabled(module) %}
    {% set enabled = get_config(module).enabled %}
    {% if module == 'bayes' %}
        {{ return(enabled and (is_input_configured('documents') or is_input_configured('features'))) }}
    {% elif enabled is none %}
        {% set enabled = var('kindred_' ~ module, none) is not none or is_demo() %}
    {% endif %}
    {% set column = get_required_event_columns().get(module) %}
    {% set has_inputs = is_input_configured('friends') if module == 'friend_cf' else not column or has_event_column(column) %}
    {{ return(enabled and is_input_configured('events') and has_inputs) }}
{% endmacro %}

{% macro is_input_configured(input) %}
    {{ return(var('kindred_' ~ input, none) is not none or get_demo_input(input) is not none) }}
{% endmacro %}

{#- A named dictionary that lasts for one dbt command. Not while dbt parses, nor in a unit test, which has vars of its own. -#}
{% macro get_run_cache(name) %}
    {{ return(graph.setdefault('kindred ' ~ invocation_id ~ ' ' ~ name, {}) if execute and model.resource_type != 'unit_test' else {}) }}
{% endmacro %}

{#- A compiler error would be followed by a line for every macro on the way to it. -#}
{% macro raise_error(message) %}
    {% do (exceptions.raise_database_error if execute else exceptions.raise_compiler_error)('Kindred: ' ~ message) %}
{% endmacro %}

{#-
    Turns a model on; its YAML has it off. config(enabled=false) would hide the model before dbt reads that YAML,
    and dbt would then apply it, contract and all, to a host project's model of the same name.
-#}
{% macro enable_if(condition) %}
    {% if condition and not execute %}
        {#- `state:modified` compares configs, so the settings that the model reads become one. -#}
        {% set meta = {'settings_hash': local_md5(get_referenced_settings(find_setting_references(model.raw_code)) | string)} %}
        {% do config(enabled=true, meta=meta) %}
        {#- From 1.12, dbt compares only the source text of config() calls, which it collects here. -#}
        {% do config.context_config.add_unrendered_config_call(meta) if config.context_config %}
    {% endif %}
    {{ return('') }}
{% endmacro %}

{#- For analyses: narrows to the id that a var names, if it is set. -#}
{% macro filter_by_var(column, name) -%}
    {{ 'true' if var(name, none) is none else column ~ ' = ' ~ quote_string(var(name) | string) }}
{%- endmacro %}
