{#-
    Migrates state format 1 to format 2. On DuckDB it is one transaction. On Spark each step publishes atomically and
    can be repeated, and the first one makes older releases refuse the state.

    Tables that cannot be derived again are copied, outputs keep their rows, and the rest are dropped. No migrated table
    has a current definition hash, so the run then rebuilds each from those copies.
    Before the next format, archive this one with tests/python/fixtures/make_state_fixtures.py.
-#}
{% macro migrate_state() %}
    {% set tables = read_table_metadata() %}
    {% set old_tables = tables.values() | selectattr('format', 'eq', 1) | sort(attribute='model') %}
    {% if not old_tables %}
        {% do get_run_cache('metadata').update(tables=tables) %}
        {{ return(none) }}
    {% endif %}

    {% do log('Kindred: migrating ' ~ get_state_table().schema ~ ' from state format 1 to 2.', info=true) %}
    {% do prepare_connection() %}
    {% set new_names, dropped = {'arrivals': 'event_batch_stats', 'interactions': 'events'}, [] %}
    {% for old in old_tables %}
        {% set name, columns = new_names.get(old.model, old.model), get_migrated_columns(old.model) %}
        {% set is_renamed, is_kept = name != old.model, columns or old.is_output or name in ['user_ids', 'item_ids'] %}
        {#- An interrupted migration may have written the new table and not dropped the old one. -#}
        {% if is_kept and not (is_renamed and name in tables) %}
            {% set plan = {'action': 'replace' if columns else 'touch', 'previous': none if is_renamed else convert_metadata(old, name), 'extra_queries': []} %}
            {% do write_table(convert_metadata(old, name), plan, 'select ' ~ columns ~ ' from ' ~ get_state_table(old.model)) %}
        {% endif %}
        {% do dropped.append(old) if is_renamed or not is_kept %}
    {% endfor %}
    {% for old in dropped %}
        {% do drop_stored_table(convert_metadata(old, old.model)) %}
    {% endfor %}
    {% do commit_writes() %}
    {% for old in dropped %}
        {% do adapter.cache_dropped(get_state_table(old.model)) %}
    {% endfor %}
    {% do get_table_metadata() %}
{% endmacro %}

{#- The select list for a table whose name or columns change. -#}
{% macro get_migrated_columns(old_name) %}
    {{ return({
        'arrivals': 'user_id, events as row_count, usable as usable_count',
        'interactions': '*, true as is_latest',
        'bayes_documents': 'doc_key, doc_id, label, trains as is_training, checksum, content',
    }.get(old_name)) }}
{% endmacro %}

{#- Most former parents are dropped, so `parents` says only whether an erasure must reach the table. -#}
{% macro convert_metadata(old, name) %}
    {% set properties = dict(old.notes) %}
    {% if 'batch' in properties %}
        {% set batch = properties.batch %}
        {% do properties.update(batch={
            'location': batch.get('from'), 'parse_options': batch.reading, 'keeps_history': batch.mark is not none,
            'discards_history': batch.get('discard', false), 'watermark_type': batch.order, 'watermark': none, 'lower_bound': none,
            'id': local_md5(tojson(batch)),
        }) %}
    {% endif %}
    {% set keys = {'item_ids': 'item_key', 'bayes_documents': 'doc_key'} %}
    {{ return({
        'format': 2, 'model': name, 'prefix': old.prefix, 'inputs': old.inputs, 'description': none,
        'output_schema': get_table_location().schema if old.is_output else none,
        'is_view': old.is_view, 'key': keys.get(name, 'user_key'), 'ids': {},
        'definition_hash': 'dry_run' if old.recipe == 'trial' else 'format 1', 'input_versions': {},
        'parents': {} if name.startswith('bayes_') or name == 'event_batch_stats' else {'event_batch_stats': [none, 0]},
        'erasure_version': old.erasure, 'properties': properties, 'build_id': old.epoch, 'version': old.version,
        'changes_from': old.changes_from, 'built_at': none, 'watermark': none,
        'segments': old.parts if name == old.model else {}, 'base_version': old.base_version,
        'previous_segments': {'names': old.retired.parts, 'erasure_version': old.retired.erasure} if old.retired else {},
    }) }}
{% endmacro %}
