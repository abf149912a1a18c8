{#- `user_config` over the defaults, once every key and value has passed its rule. -#}
{% macro validate_config(label, user_config, rules) %}
    {% if user_config is not mapping %}
        {% do raise_error(label ~ ' must be a dictionary. Its keys: ' ~ rules | join(', ') ~ '.') %}
    {% endif %}
    {% set values = {} %}
    {% for key, rule in rules.items() %}
        {% do values.update({key: rule[0]}) %}
    {% endfor %}
    {% for key, value in user_config.items() %}
        {% if key not in rules %}
            {% do raise_error(label ~ ' has no key `' ~ key ~ '`. Its keys: ' ~ rules | join(', ') ~ '.') %}
        {% endif %}
        {% set expected = get_validation_error(value, *rules[key]) %}
        {% if expected %}
            {% do raise_error(label ~ '.' ~ key ~ ' must be ' ~ expected ~ ', not `' ~ value ~ '`.') %}
        {% endif %}
        {% do values.update({key: value}) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}

{#- What the rule asks for, in words; none when the value is valid. -#}
{% macro get_validation_error(value, default, value_type, min_value=none, max_value=none) %}
    {% if value is none and default is none %}
        {{ return(none) }}
    {% elif value_type in ['integer', 'number'] %}
        {% set upper_bound = max_value if max_value is not none else 2147483647 if value_type == 'integer' else 1e300 %}
        {% set is_valid = (value is integer or (value_type == 'number' and value is float))
            and (-1e300 if min_value is none else min_value) <= value <= upper_bound %}
        {% set range = '' if min_value is none else ' from ' ~ min_value ~ (' up' if upper_bound == 1e300 else ' to ' ~ upper_bound) %}
        {{ return(none if is_valid else ('an integer' if value_type == 'integer' else 'a number') ~ range) }}
    {% elif value_type == 'choice' %}
        {{ return(none if value in min_value else 'one of ' ~ min_value | join(', ')) }}
    {% endif %}
    {% set is_valid, expected = {
        'boolean': [value is boolean, 'true or false'],
        'text': [value is string, 'text'],
        'name': [value is string and modules.re.fullmatch('[a-z0-9_]*', value), 'lower-case letters, digits and _'],
        'column': [value is string or (value is integer and value >= 1), 'a column name, or a position from 1'],
        'options': [value is mapping, 'a dictionary'],
        'list': [value is sequence and value is not string and value is not mapping and value | length > 0, 'a list that is not empty'],
        'any': [true, none],
    }[value_type] %}
    {{ return(none if is_valid else expected) }}
{% endmacro %}

{#- Runs while dbt parses the project, so a mistake stops the command before any table changes. -#}
{% macro validate_all_configs() %}
    {% set names = get_input_rules() | list + get_module_rules() | list %}
    {% for name in invocation_args_dict.get('vars') or {} if name.startswith('kindred_') and name[8:] not in names %}
        {% do raise_error('there is no var `' ~ name ~ '`. The vars: kindred_' ~ names | join(', kindred_') ~ '.') %}
    {% endfor %}
    {% for name in names %}
        {% do get_config(name) %}
    {% endfor %}

    {% do validate_evaluation_config() %}
    {% do validate_shop_config() %}
    {% set events = get_config('events') %}
    {% for name in ['forgotten_users', 'recipients', 'exclusions', 'items', 'friends'] if is_input_configured(name) and not events %}
        {% do raise_error('kindred_' ~ name ~ ' applies to events, so set kindred_events too.') %}
    {% endfor %}
    {% if events %}
        {% set item_cf = get_config('item_cf') %}
        {% for setting, is_used, column in [
            ['kindred_events.min_rating', events.min_rating is not none, 'rating'],
            ['kindred_events.blank_rating', events.blank_rating is not none, 'rating'],
            ['kindred_events.history_days', events.history_days, 'event_time'],
            ['kindred_events.target_events', events.target_events, 'event_type'],
            ['kindred_item_cf.use_ratings', item_cf.enabled and item_cf.use_ratings, 'rating'],
        ] if is_used and column not in events.columns %}
            {% do raise_error(setting ~ ' needs a column: name it in kindred_events.' ~ column ~ '.') %}
        {% endfor %}
    {% endif %}
    {% if is_input_configured('documents') and is_input_configured('features') %}
        {% do raise_error('set kindred_documents or kindred_features, not both.') %}
    {% endif %}
    {% if get_config('runtime').publish_to and target.type == 'spark' %}
        {% do raise_error('kindred_runtime.publish_to is for DuckDB. On Spark, BI tools read the output views directly.') %}
    {% endif %}
{% endmacro %}

{#-
    A host's dbt_project.yml outranks a package's own configs, also with a line that was meant for the host's models.
    Another materialization would replace stored history, so this runs before any model does.
    A model without enable_if() is the user's own, inside Kindred's project.
-#}
{% macro validate_model_configs() %}
    {% for node in graph.nodes.values() if node.unique_id.startswith('model.kindred.') and node.unique_id in selected_resources
        and 'enable_if(' in node.raw_code
        and (node.config.materialized not in ['stored', 'ephemeral'] or node.config.schema not in [none, 'state']) %}
        {% do raise_error(
            'dbt_project.yml sets +materialized or +schema for the models of Kindred. Move that line under the name of your own project. '
            ~ 'kindred_runtime: {schema: ..., prefix: ...} places these tables.'
        ) %}
    {% endfor %}
{% endmacro %}

{% macro validate_adapter() %}
    {% if target.type not in ['duckdb', 'spark'] %}
        {% do raise_error('the adapter `' ~ target.type ~ '` is not supported. Use a target of type duckdb or spark.') %}
    {% elif target.type == 'duckdb' and target.database | lower in ['main', 'system', 'temp'] %}
        {% do raise_error('DuckDB reserves the database name `' ~ target.database ~ '`, so dbt cannot refer to tables in ' ~ target.path ~ '. Rename the file.') %}
    {% endif %}
{% endmacro %}
