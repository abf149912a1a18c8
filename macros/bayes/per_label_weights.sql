{#- The weights that udfs/kindred_udfs/calibration.py fits for each label. There are none on the sql engine, or with few documents. -#}
{% macro fit_per_label_weights(labels, examples) %}
    {% call call_kernel('calibration', {'min_documents': 200}, inputs={
        'labels': {'from': labels, 'columns': {'label_index': 'int32', 'documents': 'float64', 'weight': 'float64'}},
        'examples': {'from': examples, 'columns': {
            'example_index': 'int32', 'label_index': 'int32', 'is_own_label': 'int32',
            'score': 'float64', 'affinity': 'float64', 'relative_affinity': 'float64',
        }},
    }, returns={
        'label_index': 'int32', 'score_weight': 'float64', 'affinity_weight': 'float64', 'relative_affinity_weight': 'float64', 'bias': 'float64',
    }) %}
        select 0 as label_index, 0e0 as score_weight, 0e0 as affinity_weight, 0e0 as relative_affinity_weight, 0e0 as bias where false
    {% endcall %}
{% endmacro %}
