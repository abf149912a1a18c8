{#- The enabled methods, each with its model. -#}
{% macro get_evaluated_methods() %}
    {% set methods = {} %}
    {% for module, name in {
        'user_cf': 'recommendations', 'item_cf': 'item_based_recommendations', 'friend_cf': 'friend_recommendations',
        'clusters': 'cluster_recommendations', 'top_picks': 'top_picks', 'buy_again': 'buy_again',
    }.items() if is_module_enabled(module) %}
        {% do methods.update({module: name}) %}
    {% endfor %}
    {{ return(methods) }}
{% endmacro %}

{#- kindred_evaluation.test as an input. It is read whole every time, so loaded_at plays no part. -#}
{% macro get_test_events_config() %}
    {% set user_config, events = get_config('evaluation').test, get_config('events') or {} %}
    {% if user_config is none %}
        {{ return(none) }}
    {% endif %}
    {% set input_config = build_input_config('kindred_evaluation.test', user_config, get_input_rules().events) %}
    {% do input_config.columns.pop('loaded_at', none) %}
    {% do input_config.update(min_rating=events.get('min_rating')) if input_config.min_rating is none %}
    {% do input_config.update(target_events=events.get('target_events')) if not input_config.target_events and 'event_type' in input_config.columns %}
    {{ return(input_config) }}
{% endmacro %}

{% macro get_holdout_time() -%}
    {{ parse_timestamp(quote_string(get_config('evaluation').holdout_after), 'text') }}
{%- endmacro %}

{#- A hook, on the parsed rows of kindred_evaluation.test. -#}
{% macro validate_test_events(relation, plan) %}
    {% set input_config = get_test_events_config() %}
    {% set row_count, unreadable_count = run_query(
        "select count(*), count(case when reason like 'unreadable%' then 1 end) from " ~ relation ~ ' as events'
    )[0] %}
    {% if unreadable_count | int > input_config.max_rejected_share * row_count | int %}
        {% do raise_error(input_config.label ~ ' has ' ~ unreadable_count ~ ' rows with an unreadable time or rating. Check its column keys and time_format.') %}
    {% endif %}
    {% do log('Kindred: ' ~ row_count ~ ' rows read from ' ~ input_config.label ~ ', ' ~ unreadable_count ~ ' unreadable.', info=true) %}
{% endmacro %}

{#- A hook, on the held-out pairs that count as hits. -#}
{% macro validate_relevant_pairs(relation, plan) %}
    {% if not query_row_count(relation) %}
        {% do raise_error('kindred_evaluation holds out no liked item, so there is nothing to measure. Check its test, holdout_after or holdout_share.') %}
    {% endif %}
{% endmacro %}

{#- The vars that shape an evaluation, as JSON. -#}
{% macro format_evaluation_settings() %}
    {% set settings = {} %}
    {% for name in ['evaluation', 'events'] + get_evaluated_methods() | list if var('kindred_' ~ name, none) is not none %}
        {% do settings.update({'kindred_' ~ name: var('kindred_' ~ name)}) %}
    {% endfor %}
    {% set evaluation = settings.get('kindred_evaluation', {}) %}
    {#- YAML reads an unquoted date as an object, which JSON lacks. -#}
    {% do settings.update(kindred_evaluation=dict(evaluation, holdout_after=evaluation.holdout_after | string)) if evaluation.get('holdout_after') %}
    {{ return(quote_string(tojson(settings, sort_keys=true))) }}
{% endmacro %}

{% macro validate_evaluation_config() %}
    {% set evaluation = get_config('evaluation') %}
    {% do get_test_events_config() %}
    {% if [evaluation.test, evaluation.holdout_after, evaluation.holdout_share] | reject('none') | list | length > 1 %}
        {% do raise_error('kindred_evaluation takes only one of test, holdout_after and holdout_share.') %}
    {% elif evaluation.holdout_after is not none %}
        {% if not modules.re.fullmatch('\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d.*)?|\\d{9,13}', evaluation.holdout_after | string) %}
            {% do raise_error('kindred_evaluation.holdout_after must be a time such as "2026-03-01" or "2026-03-01 12:00:00", not `' ~ evaluation.holdout_after ~ '`.') %}
        {% elif is_input_configured('events') and 'event_time' not in get_config('events').columns %}
            {% do raise_error('kindred_evaluation.holdout_after needs a column: name it in kindred_events.event_time.') %}
        {% endif %}
    {% endif %}
{% endmacro %}
