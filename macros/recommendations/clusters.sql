{#- The kernels of the clusters module. SQL cannot train them, so on the sql engine they have no rows. -#}

{% macro train_item2vec(options, likes, items, checkpoint, user_ids, item_ids) %}
    {%- set vectors = {'item_key': 'int32', 'dimension': 'int32', 'value': 'float64', 'context': 'float64'} -%}
    {%- call call_kernel('item2vec', options, {
        'likes': {'from': likes, 'columns': {'user_key': 'int32', 'item_key': 'int32'}},
        'items': {'from': items, 'columns': {'item_key': 'int32', 'users': 'int32'}},
        'checkpoint': {'from': checkpoint, 'columns': vectors},
        'user_ids': {'from': user_ids, 'columns': {'key': 'int32', 'id': 'string'}},
        'item_ids': {'from': item_ids, 'columns': {'key': 'int32', 'id': 'string'}},
    }, vectors) %}
        select 0 as item_key, 0 as dimension, 0e0 as value, 0e0 as context where false
    {%- endcall -%}
{% endmacro %}

{% macro cluster_users(options, likes, vectors, user_ids, item_ids) %}
    {%- call call_kernel('kmeans', options, {
        'likes': {'from': likes, 'columns': {'user_key': 'int32', 'item_key': 'int32'}},
        'vectors': {'from': vectors, 'columns': {'item_key': 'int32', 'dimension': 'int32', 'value': 'float64'}},
        'user_ids': {'from': user_ids, 'columns': {'key': 'int32', 'id': 'string'}},
        'item_ids': {'from': item_ids, 'columns': {'key': 'int32', 'id': 'string'}},
    }, {'user_key': 'int32', 'cluster_id': 'int32'}) %}
        select 0 as user_key, 0 as cluster_id where false
    {%- endcall -%}
{% endmacro %}

{% macro get_training_settings() %}
    {% set clusters = get_config('clusters') %}
    {{ return([clusters.dimensions, clusters.negatives, clusters.epochs, clusters.seed]) }}
{% endmacro %}

{#- An upgrade rebuilds the table, but keeps the vectors. --full-refresh and other training settings start from scratch. -#}
{% macro can_continue_training() %}
    {% set settings = get_training_settings() %}
    {{ return(not flags.FULL_REFRESH and get_table_properties('item_embeddings').get('training_settings', settings) == settings) }}
{% endmacro %}

{#- A hook. -#}
{% macro record_training_settings(relation, plan) %}
    {% do plan.properties.update(training_settings=get_training_settings()) %}
    {% do log('Kindred: clusters need the Python UDFs, so on the sql engine their tables are empty.', info=true) if get_engine() == 'sql' %}
{% endmacro %}
