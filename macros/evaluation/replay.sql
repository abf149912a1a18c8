{#-
    Evaluation measures the SQL that is served. This renders each model in `meta.replays`, after its ancestors, as a CTE
    named `training__<model>` in which ref() and get_config() are bound to the macros below. Nothing stored is read,
    except training_events and the other parents of the calling model.
-#}
{% macro render_training_models() %}
    {%- set bindings = '{% set ref = get_training_relation %}{% set get_state_relation = get_training_relation %}{% set get_config = get_training_config %}' -%}
    {%- for node in (get_replayed_models(graph.nodes[model.unique_id]) if execute else []) %}
training__{{ node.name }} as (
{{ render(bindings ~ node.raw_code) | trim }}
),
{% endfor -%}
{% endmacro %}

{% macro get_training_relation() %}
    {% set name = 'training_events' if varargs[-1] == 'events' else varargs[-1] %}
    {{ return(get_state_table(name) if 'model.kindred.' ~ name in model.depends_on.nodes else 'training__' ~ name) }}
{% endmacro %}

{#- Lists are `k` long. One that mixes new and repeated items is longer, so that each task finds `k` items in it. -#}
{% macro get_training_config(name) %}
    {% set values, k = get_config(name), get_config('evaluation').k %}
    {{ return(dict(values, recommendations=k if values.get('exclude', 'seen') == 'seen' else 5 * k) if 'recommendations' in (values or {}) else values) }}
{% endmacro %}

{#- The models between the parents of `node` and those that it replays, in dependency order. -#}
{% macro get_replayed_models(node) %}
    {% set ordered = [] %}
    {% for name in node.config.meta.get('replays', []) %}
        {% do add_replayed_model('model.kindred.' ~ name, node.depends_on.nodes + ['model.kindred.events'], ordered) %}
    {% endfor %}
    {{ return(ordered) }}
{% endmacro %}

{% macro add_replayed_model(id, stored_ids, ordered) %}
    {% if id.startswith('model.kindred.') and id not in stored_ids and id not in ordered | map(attribute='unique_id') %}
        {% for parent_id in graph.nodes[id].depends_on.nodes %}
            {% do add_replayed_model(parent_id, stored_ids, ordered) %}
        {% endfor %}
        {% do ordered.append(graph.nodes[id]) %}
    {% endif %}
{% endmacro %}

{#- The tables that hold no learned value, so that training reads them as they are stored. -#}
{% macro list_evaluation_parents() %}
    {% set names = ['training_events', 'user_ids', 'item_ids'] + (['friend_links'] if is_module_enabled('friend_cf') else []) %}
    {% for input_name, name in {'items': 'catalog', 'exclusions': 'exclusions', 'recipients': 'recipients'}.items() if is_input_configured(input_name) %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
