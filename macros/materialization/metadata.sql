{#- Raise this, and migrate, whenever stored tables or their metadata change shape. -#}
{% macro get_state_format() %}
    {{ return(2) }}
{% endmacro %}

{#- The metadata of every stored table, by model name. Read once per command. -#}
{% macro get_table_metadata() %}
    {% set cache = get_run_cache('metadata') %}
    {% if execute and 'tables' not in cache %}
        {% set tables = read_table_metadata() %}
        {% for metadata in tables.values() if metadata.format < get_state_format() %}
            {% do raise_error(
                'the tables in ' ~ get_state_table().schema ~ ' are in state format ' ~ metadata.format
                ~ '. A `dbt run` without --empty or --sample migrates them.'
            ) %}
        {% endfor %}
        {% do cache.update({'tables': tables}) %}
    {% endif %}
    {{ return(cache.get('tables', {})) }}
{% endmacro %}

{% macro read_table_metadata() %}
    {% set tables, prefix = {}, get_table_prefix() %}
    {% for text in query_metadata_texts() %}
        {% set metadata = fromjson(text) %}
        {% if metadata.format > get_state_format() %}
            {% do raise_error(
                'the tables in ' ~ get_state_table().schema ~ ' are in state format ' ~ metadata.format ~ ', written by a newer Kindred. '
                ~ 'This one reads format ' ~ get_state_format() ~ '. Upgrade Kindred; nothing was changed.'
            ) %}
        {% elif metadata.inputs and is_running() and is_demo() %}
            {% do raise_error(
                'no input is set, and the demo data would replace tables built from ' ~ metadata.inputs | join(' and ')
                ~ '. Set that input again (dbt_project.yml keeps it), or run the demo in another database with `make demo`.'
            ) if metadata.prefix == prefix %}
        {% elif metadata.prefix == prefix %}
            {% do tables.update({metadata.model: metadata}) %}
        {% endif %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}

{#- The metadata that the current model's table has once `plan` is executed. write_table() updates the segments. -#}
{% macro build_table_metadata(plan) %}
    {% set previous, meta = plan.previous or {'version': 0}, model.config.meta %}
    {% set writes_rows = plan.action != 'touch' %}
    {% set version = previous.version + writes_rows %}
    {% set inputs, watermarks = [], [plan.properties.get('watermark')] %}
    {% for name in get_input_rules() if not is_demo() and is_input_configured(name) %}
        {% do inputs.append('kindred_' ~ name ~ ' (' ~ get_config(name)['from'] ~ ')') %}
    {% endfor %}
    {% for name in plan.parents %}
        {% do watermarks.append(get_table_metadata()[name].watermark) %}
    {% endfor %}
    {{ return({
        'format': get_state_format(), 'model': model.name, 'prefix': get_table_prefix(), 'inputs': inputs,
        'description': model.description if config.persist_relation_docs() else none,
        'output_schema': this.schema if is_output_model(model) else none,
        'is_view': meta.get('view', false), 'key': meta.get('key'), 'ids': meta.get('ids', {}),
        'definition_hash': plan.definition_hash, 'parents': plan.parents, 'input_versions': plan.input_versions,
        'erasure_version': plan.erasure_version, 'properties': plan.properties,
        'build_id': invocation_id[:8] if plan.is_rebuild else previous.build_id,
        'version': version, 'changes_from': version if plan.action == 'replace' else previous.changes_from,
        'built_at': get_run_start_time() if writes_rows else previous.built_at,
        'watermark': watermarks | select | first | default(none),
        'segments': previous.get('segments', {}), 'previous_segments': previous.get('previous_segments', {}),
        'base_version': previous.get('base_version'),
    }) }}
{% endmacro %}

{#- Small values that a hook stored with a table's rows, such as a watermark. Empty unless dbt is running models. -#}
{% macro get_table_properties(name) %}
    {{ return(get_table_metadata().get(name, {}).get('properties', {}) if is_running() else {}) }}
{% endmacro %}

{#- In UTC, as text. -#}
{% macro get_run_start_time(hours_later=0, format='%Y-%m-%d %H:%M:%S') %}
    {{ return((run_started_at + modules.datetime.timedelta(hours=hours_later)).strftime(format)) }}
{% endmacro %}
