{#-
    What this run does to the current model's table. The metadata of each table records the version of each parent and
    input that it has read, so after a crash or a partial --select, the next run resumes from there.

    action: skip     nothing that the table depends on has changed
            replace  write all rows
            patch    write only the rows of stale keys
            touch    write only the metadata, because no row has changed
-#}
{% macro build_write_plan() %}
    {% set previous = get_table_metadata().get(model.name) %}
    {% set plan = {
        'previous': previous, 'properties': dict(previous.properties) if previous else {}, 'metrics': {},
        'temp_tables': [], 'extra_queries': [], 'stale_keys': none, 'stale_count': none,
    } %}
    {% if is_dry_run() %}
        {#- --empty and --sample leave existing tables alone, and create missing ones with no rows. -#}
        {{ return(dict(
            plan, action='skip' if previous else 'replace', is_rebuild=true, definition_hash='dry_run',
            parents={}, input_versions={}, erasure_version=0
        )) }}
    {% endif %}

    {% do validate_ancestors() %}
    {% set parents, definition_hash = get_parent_versions(model), get_definition_hash(model) %}
    {% set is_rebuild = not previous or flags.FULL_REFRESH or previous.definition_hash != definition_hash
        or get_build_ids(previous.parents) != get_build_ids(parents) %}
    {% set erasure_versions = [previous.erasure_version if previous else 0] %}
    {% for name in parents %}
        {% do erasure_versions.append(get_table_metadata()[name].erasure_version) %}
    {% endfor %}
    {% set input_versions = {} %}
    {#- A rebuild would take the checksum of a whole log, only for advance_watermark() to replace it. -#}
    {% for name in get_input_names(model) if not (is_rebuild and 'loaded_at' in get_input_config(name).columns) %}
        {% do input_versions.update({name: get_input_version(name, none if is_rebuild else previous.input_versions.get(name))}) %}
    {% endfor %}

    {% set is_stale = is_rebuild or previous.parents != parents or previous.input_versions != input_versions
        or previous.erasure_version < erasure_versions | max or previous.properties.get('depends_on_clock') %}
    {{ return(dict(
        plan, action='replace' if is_stale else 'skip', is_rebuild=is_rebuild, definition_hash=definition_hash,
        parents=parents, input_versions=input_versions, erasure_version=erasure_versions | max
    )) }}
{% endmacro %}

{#- The stored models that `node` reads, directly or through other models. -#}
{% macro get_stored_parents(node) %}
    {% set parents = [] %}
    {% for id in node.depends_on.nodes if id.startswith('model.kindred.') %}
        {% set parent = graph.nodes[id] %}
        {% do parents.extend([parent] if parent.config.materialized == 'stored' else get_stored_parents(parent)) %}
    {% endfor %}
    {{ return(parents) }}
{% endmacro %}

{% macro get_parent_versions(node) %}
    {% set versions, tables = {}, get_table_metadata() %}
    {% for parent in get_stored_parents(node) %}
        {% set metadata = tables.get(parent.name, {}) %}
        {% do versions.update({parent.name: [metadata.get('build_id'), 0 if parent.name in node.config.meta.get('ignore_changes', []) else metadata.get('version')]}) %}
    {% endfor %}
    {{ return(versions) }}
{% endmacro %}

{% macro get_build_ids(versions) %}
    {{ return([versions | sort, versions | dictsort | map('last') | map('first') | list]) }}
{% endmacro %}

{#- A successful run means that each selected table is up to date, so an outdated ancestor that is not selected stops it. -#}
{% macro validate_ancestors() %}
    {% set advice = ' Run `dbt run --select +' ~ model.name ~ '`.' %}
    {% if invocation_args_dict.get('defer') and invocation_args_dict.get('favor_state') %}
        {% for parent in get_stored_parents(model) if parent.unique_id not in selected_resources %}
            {% do raise_error(model.name ~ ' cannot read a deferred ' ~ parent.name ~ ', because integer keys differ between environments.' ~ advice) %}
        {% endfor %}
    {% endif %}
    {% set ancestor = find_outdated_ancestor(model) %}
    {% do raise_error(model.name ~ ' cannot be up to date, because ' ~ ancestor ~ ' is outdated and not selected.' ~ advice) if ancestor %}
{% endmacro %}

{% macro find_outdated_ancestor(node) %}
    {% set results, verified = get_run_cache('results'), get_run_cache('verified') %}
    {% for parent in get_stored_parents(node) if parent.name not in results and parent.name not in verified %}
        {% set metadata = get_table_metadata().get(parent.name) %}
        {% set is_outdated = not metadata or metadata.definition_hash != get_definition_hash(parent)
            or metadata.parents != get_parent_versions(parent) or has_changed_inputs(metadata) %}
        {% set ancestor = parent.name if is_outdated else find_outdated_ancestor(parent) %}
        {% if ancestor %}
            {{ return(ancestor) }}
        {% endif %}
        {% do verified.update({parent.name: true}) %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
