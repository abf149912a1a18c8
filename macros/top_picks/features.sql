{#-
    The ranker's features, as {column of int_ranker_features: [built-in weight, description]}.
    To add one, select it in int_ranker_features and list it here.
-#}
{% macro get_ranker_features() %}
    {#- Among unseen items, the item graph already accounts for trends. -#}
    {% set trend_weight = 0.3 if has_event_column('event_time') and can_repeat_items() else 0 %}
    {% set features = {
        'graph_score': [1, "ln(1 + 20 x graph_share)"],
        'graph_share': [0, "The item graph's score, as a share of the user's highest"],

        'item_users': [0.001, "ln(1 + users who like the item)"],
        'item_users_7d': [0, "ln(1 + users who like the item), half-life 7 days"],
        'item_new_users_30d': [0, "ln(1 + users who like the item), by their first event, half-life 30 days"],
        'item_converters_7d': [trend_weight, "ln(1 + users who converted on the item), half-life 7 days"],
        'item_converters_30d': [0, "ln(1 + users who converted on the item), half-life 30 days"],
        'item_converters_120d': [0, "ln(1 + users who converted on the item), half-life 120 days"],
        'item_repeat_rate': [0, "ln(share of the item's converters who converted again)"],
        'popularity_x_user_items': [0, "item_converters_30d x ln(1 + the user's items) / 4"],
        'popularity_x_user_repeat_rate': [0, "item_converters_30d x ln(share of the user's converted items that were repeated) / 4"],
    } %}
    {% set own_features = {
        'own': [3, "1 if the user likes the item. Every feature named own is otherwise 0"],
        'own_converted': [0.5, "1 if the user converted on the item"],
        'own_events': [1, "ln(1 + the user's events on the item)"],
        'own_conversions_7d': [0, "ln(1 + the user's conversions on the item), half-life 7 days"],
        'own_conversions_120d': [1, "ln(1 + the user's conversions on the item), half-life 120 days"],
        'own_other_events_2d': [0.5, "ln(1 + the user's other events on the item), half-life 2 days"],
        'own_other_events_30d': [0.5, "ln(1 + the user's other events on the item), half-life 30 days"],
        'own_days_since_last': [-0.1, "ln(1 + days since the user's last event on the item)"],
        'own_days_since_first': [0, "ln(1 + days since the user's first event on the item)"],
        'own_x_graph_score': [-0.6, "own x graph_score"],
        'own_x_item_users': [0, "own x item_users"],
        'own_x_item_converters_7d': [0, "own x item_converters_7d"],
        'own_x_item_repeat_rate': [0.2, "own x item_repeat_rate"],
        'own_x_user_items': [0, "own x ln(1 + the user's items)"],
        'own_x_user_activity': [0, "own x ln(1 + the user's events), half-life 30 days"],
        'own_x_user_repeat_rate': [0, "own x ln(share of the user's converted items that were repeated)"],
        'own_events_x_popularity': [0, "own_events x item_converters_30d / 4"],
        'own_events_x_user_activity': [0, "own_events x own_x_user_activity / 4"],
        'own_events_x_user_repeat_rate': [0, "own_events x own_x_user_repeat_rate / 2"],
        'own_other_events_x_popularity': [0, "own_other_events_30d x item_converters_30d / 2"],
        'own_other_events_x_converted': [0, "own_other_events_2d x own_converted"],
    } %}
    {% for type_rank in list_event_type_ranks() %}
        {% do own_features.update({'own_type_' ~ type_rank ~ '_events': [0, "ln(1 + the user's events of one type on the item), half-life 7 days"]}) %}
    {% endfor %}
    {{ return(dict(features, **own_features) if can_repeat_items() else features) }}
{% endmacro %}

{#- Whether a list can hold an item that the user has an event on. If not, the features named own do not exist. -#}
{% macro can_repeat_items() %}
    {{ return(get_config('top_picks').exclude != 'seen') }}
{% endmacro %}

{% macro has_pinned_items() %}
    {{ return(is_input_configured('items') and 'pinned_rank' in get_config('items').columns) }}
{% endmacro %}

{#- The columns of int_user_items that count one kind of event with a half-life. -#}
{% macro list_decayed_own_counts() %}
    {% set names = ['conversions_7d', 'conversions_120d', 'other_events_2d', 'other_events_30d'] %}
    {% for type_rank in list_event_type_ranks() %}
        {% do names.append('type_' ~ type_rank ~ '_events') %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{#- The most frequent event types each have a feature. -#}
{% macro list_event_type_ranks() %}
    {{ return([1, 2, 3, 4, 5] if has_event_column('event_type') else []) }}
{% endmacro %}

{#-
    The rows (feature_index, weight) that udfs/kindred_udfs/ranker.py fits to `examples`: user_index, snapshot, label and
    the features. There are none on the sql engine, with too few users, or if the built-in weights validate better.
-#}
{% macro fit_ranker_weights(examples) %}
    {%- set columns, built_in_weights = {'user_index': 'int32', 'snapshot': 'int32', 'label': 'int32'}, {} -%}
    {%- for name, (weight, _) in get_ranker_features().items() -%}
        {%- do columns.update({name: 'float64'}) -%}
        {%- do built_in_weights.update({name: weight}) -%}
    {%- endfor -%}
    {%- set inputs = {'examples': {'from': examples, 'columns': columns}} -%}
    {%- call call_kernel('ranker', {'built_in_weights': built_in_weights}, inputs, {'feature_index': 'int32', 'weight': 'float64'}) %}
        select 0 as feature_index, 0e0 as weight where false
    {% endcall -%}
{% endmacro %}

{#- A hook of ranker_weights. -#}
{% macro log_ranker_weights(relation, plan) %}
    {% if query_row_count(relation) %}
        {% set message = 'learned its weights from the event log' %}
    {% elif get_engine() == 'sql' %}
        {% set message = 'uses built-in weights, because learning needs the udf engine' %}
    {% elif not has_event_column('event_time') %}
        {% set message = 'uses built-in weights, because learning needs kindred_events.event_time' %}
    {% else %}
        {% set message = 'uses built-in weights, because under 100 returning users converted on a candidate, or learned weights validated no better' %}
    {% endif %}
    {% do log('Kindred: top_picks ' ~ message ~ '.', info=true) %}
{% endmacro %}
