{#- Every setting, as `key: [default, type, limits...]`. docs/settings.md says what each means. -#}

{% macro get_input_rules() %}
    {{ return({
        'events': {
            'required': ['user_id', 'item_id'], 'optional': ['event_time', 'rating', 'loaded_at', 'event_type', 'basket_id', 'event_id'],
            'keys': {
                'time_format': [none, 'text'],
                'target_events': [none, 'list'],
                'repeats': ['latest', 'choice', ['latest', 'max']],
                'blank_rating': [none, 'number'],
                'min_rating': [none, 'number'],
                'history_days': [none, 'number', 0.001, 365000],
                'lookback_hours': [3, 'number', 0, 876000],
                'max_rejected_share': [0.01, 'number', 0, 1],
            },
        },
        'forgotten_users': {'required': ['user_id']},
        'recipients': {'required': ['user_id']},
        'exclusions': {'required': ['user_id', 'item_id']},
        'items': {'required': ['item_id'], 'optional': ['title', 'available', 'category', 'description', 'boost', 'pinned_rank']},
        'friends': {
            'required': ['user_id', 'friend_id'], 'optional': ['trust'],
            'keys': {'mutual': [false, 'boolean']},
        },
        'documents': {
            'required': ['doc_id', 'text'], 'optional': ['label', 'split', 'loaded_at'],
            'keys': {'test_from': [none, 'text'], 'folders': [false, 'boolean'], 'lookback_hours': [3, 'number', 0, 876000]},
        },
        'features': {'required': ['doc_id', 'feature', 'value'], 'optional': ['label', 'split']},
    }) }}
{% endmacro %}

{% macro get_module_rules() %}
    {% set count_measures = ['cosine', 'cooccurrence', 'tanimoto', 'cityblock', 'loglikelihood', 'euclidean'] %}
    {{ return({
        'user_cf': {
            'enabled': [true, 'boolean'],
            'neighbors': [30, 'integer', 1],
            'min_similarity': [0.1, 'number', 0],
            'similarity': ['cosine', 'choice', count_measures],
            'max_users_per_item': [50000, 'integer', 1],
            'recommendations': [500, 'integer', 1],
            'score': ['max', 'choice', ['max', 'sum']],
            'recent_items': [10000, 'integer', 1],
            'consumed_items': [10000, 'integer', 1],
        },
        'item_cf': {
            'enabled': [true, 'boolean'],
            'similarity': ['cosine', 'choice', count_measures + ['pearson']],
            'neighbors': [100, 'integer', 1],
            'min_similarity': [none, 'number', 0],
            'recommendations': [10, 'integer', 1],
            'use_ratings': [false, 'boolean'],
            'min_items_per_user': [1, 'integer', 1],
            'max_items_per_user': [1000, 'integer', 1],
            'scored_items_per_user': [none, 'integer', 1],
        },

        'bayes': {
            'enabled': [true, 'boolean'],
            'model': ['complement', 'choice', ['complement', 'standard']],
            'weighting': ['counts' if var('kindred_features', none) else 'balanced', 'choice', ['balanced', 'tfidf', 'counts']],
            'normalize_theta': [false, 'boolean'],
            'alpha': [3, 'number', 1e-12, 1e12],
            'calibration': [none, 'choice', ['learned', 'temperature']],
            'calibration_documents': [none, 'integer', 1],
            'top_labels': [3, 'integer', 1],
            'review_below': [0.9, 'number', 0, 1],
            'ngrams': [1, 'integer', 1, 2],
            'min_count': [0, 'number', 0],
            'min_df': [1, 'integer', 1],
            'max_df_share': [1, 'number', 0, 1],
        },

        'friend_cf': {
            'enabled': [true, 'boolean'],
            'recommendations': [20, 'integer', 1],
        },
        'clusters': {
            'enabled': [none, 'boolean'],
            'recommendations': [20, 'integer', 1],
            'clusters': [none, 'integer', 1],
            'dimensions': [32, 'integer', 1, 4096],
            'negatives': [5, 'integer', 1, 100],
            'epochs': [8, 'integer', 1, 1000],
            'seed': [0, 'integer', 0],
        },
        'top_picks': {
            'enabled': [true, 'boolean'],
            'recommendations': [20, 'integer', 1],
            'exclude': ['seen', 'choice', ['seen', 'liked', 'converted', 'none']],
            'refresh_hours': [24, 'number', 0.001, 876000],
            'max_per_category': [none, 'integer', 1],
            'popular_days': [30, 'number', 0.001, 365000],
            'neighbors': [none, 'integer', 1],
            'tastes': [none, 'integer', 1, 4096],
            'max_items_per_user': [1000, 'integer', 1],
        },
        'similar_items': {
            'enabled': [true, 'boolean'],
            'recommendations': [20, 'integer', 1],
            'max_per_category': [none, 'integer', 1],
            'max_items_per_user': [1000, 'integer', 1],
        },
        'bought_together': {
            'enabled': [true, 'boolean'],
            'recommendations': [20, 'integer', 1],
            'max_per_category': [none, 'integer', 1],
            'max_items_per_basket': [500, 'integer', 2],
        },
        'buy_again': {
            'enabled': [true, 'boolean'],
            'recommendations': [20, 'integer', 1],
            'max_per_category': [none, 'integer', 1],
        },
        'trending': {
            'enabled': [true, 'boolean'],
            'recommendations': [20, 'integer', 1],
            'max_per_category': [none, 'integer', 1],
            'days': [7, 'number', 0.001, 36500],
        },
        'audiences': {
            'enabled': [none, 'boolean'],
            'recommendations': [1000, 'integer', 1],
            'items': [none, 'any'],
            'exclude': ['none', 'choice', ['none', 'seen']],
        },
        'evaluation': {
            'enabled': [none, 'boolean'],
            'k': [20, 'integer', 1, 10000],
            'test': [none, 'any'],
            'holdout_after': [none, 'any'],
            'holdout_share': [none, 'number', 0.001, 0.999],
        },

        'runtime': {
            'engine': ['auto', 'choice', ['auto', 'udf', 'sql']],
            'spark_python': [none, 'text'],
            'spark_block_entries': [10000000, 'integer', 1],
            'prefix': [none, 'name'],
            'schema': [none, 'name'],
            'publish_to': [none, 'text'],
            'discard_history': [false, 'boolean'],
        },
    }) }}
{% endmacro %}
