{#- The made-up data in seeds/ is used only in Kindred's own project, and only while no input is set. -#}
{% macro is_demo() %}
    {% for input in get_input_rules() if var('kindred_' ~ input, none) is not none %}
        {{ return(false) }}
    {% endfor %}
    {{ return(project_name == 'kindred') }}
{% endmacro %}

{% macro get_demo_input(name) %}
    {% set columns = {
        'events': {'event_time': 'event_time', 'rating': 'rating', 'basket_id': 'basket_id'},
        'items': {'title': 'title', 'available': 'available', 'category': 'category'},
        'friends': {'mutual': true},
        'documents': {'label': 'label', 'split': 'split'},
    } %}
    {{ return(dict(columns[name], **{'from': get_seed_location('demo_' ~ name)}) if name in columns and is_demo() else none) }}
{% endmacro %}

{% macro get_seed_location(seed) %}
    {{ return(adapter.dispatch('get_seed_location', 'kindred')(seed)) }}
{% endmacro %}

{#- DuckDB reads the file itself, so the demo needs no `dbt seed`. -#}
{% macro default__get_seed_location(seed) %}
    {{ return((invocation_args_dict.get('project_dir') or '.') ~ '/seeds/' ~ seed ~ '.csv') }}
{% endmacro %}

{% macro spark__get_seed_location(seed) %}
    {{ return("{{ ref('kindred', '" ~ seed ~ "') }}") }}
{% endmacro %}
