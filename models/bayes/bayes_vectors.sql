{{ enable_if(is_module_enabled('bayes')) }}
{{ config(tags='bayes', meta={'view': true}) }}

-- These weights come before idf. It is the same in every document, so it multiplies their sums instead.
{{ select_vectors(ref('kindred', 'bayes_terms'), ['doc_key', 'label', 'is_training']) }}
