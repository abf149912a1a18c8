{#-
    A hash of all that defines a table besides its parents' rows: its SQL, that of its ephemeral ancestors, the macros
    that they call, the settings that any of those read, and the kernels. A change in it rebuilds the table.
-#}
{% macro get_definition_hash(node) %}
    {% set sources = get_model_sources(node) %}
    {% set macro_names = get_called_macros(sources | join) %}
    {% set macros, references = get_run_cache('macros'), find_setting_references(sources | join) %}
    {% set components = [sources, get_input_names(node)] %}
    {% for name in macro_names | sort %}
        {% do components.append(macros[name].hash) %}
        {% do references.extend(macros[name].setting_references) %}
    {% endfor %}
    {% do components.append(get_referenced_settings(references)) %}
    {% do components.append(get_kernel_version()) if 'call_kernel' in macro_names or 'select_term_counts' in macro_names %}
    {{ return(local_md5(components | string)) }}
{% endmacro %}

{#- The code of `node`, and of the models that are rendered into it. -#}
{% macro get_model_sources(node) %}
    {% set sources = [modules.re.sub('\\{\\{ enable_if\\(.*', '', node.raw_code)] %}
    {% for id in node.depends_on.nodes if id.startswith('model.kindred.') and graph.nodes[id].config.materialized == 'ephemeral' %}
        {% do sources.extend(get_model_sources(graph.nodes[id])) %}
    {% endfor %}
    {% for replayed in get_replayed_models(node) %}
        {% do sources.append(replayed.raw_code) %}
    {% endfor %}
    {{ return(sources | unique | sort(case_sensitive=true)) }}
{% endmacro %}

{#- The names of the macros that `code` calls, directly or transitively. -#}
{% macro get_called_macros(code) %}
    {% set names, macros = find_macro_calls(code), get_run_cache('macros') %}
    {% for name in names %}
        {% do macros.update({name: describe_macro(name)}) if name not in macros %}
        {% do names.extend(macros[name].calls | reject('in', names) | list) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{% macro find_macro_calls(code) %}
    {{ return(modules.re.findall('\\b(\\w+)\\(', code) | unique | select('in', kindred) | list) }}
{% endmacro %}

{% macro describe_macro(name) %}
    {#- Macros in these directories decide how rows are stored or configured, not which rows there are. -#}
    {% set is_infrastructure = modules.re.match('macros.(config|materialization|storage)\\b', kindred[name].macro.original_file_path) %}
    {% set code = '' if is_infrastructure else get_macro_source(name) %}
    {{ return({'hash': local_md5(code), 'calls': find_macro_calls(code), 'setting_references': find_setting_references(code)}) }}
{% endmacro %}

{#- Without comments, and with the implementation that it dispatches to, which may be a host project's. -#}
{% macro get_macro_source(name) %}
    {% set code, dispatch = kindred[name].macro.macro_sql, adapter.dispatch %}
    {% set implementation = dispatch(name, 'kindred').macro.macro_sql if "dispatch('" ~ name ~ "'" in code else '' %}
    {{ return(modules.re.sub('(?s)\\{#.*?#\\}', '', code ~ implementation)) }}
{% endmacro %}

{#- Each as (accessor, var name, key). The key is empty where the code takes the whole var. -#}
{% macro find_setting_references(code) %}
    {{ return(modules.re.findall("(get_config|open_input|is_input_configured|is_module_enabled)\\('(\\w+)'[^()]*\\)(?:\\.(\\w+))?", code)) }}
{% endmacro %}

{% macro get_referenced_settings(references) %}
    {% set values = [] %}
    {% for accessor, name, key in references | unique | sort if name != 'runtime' %}
        {% set value = kindred[accessor](name) if accessor.startswith('is_') else get_config(name) %}
        {% do values.append(value[key] if accessor == 'get_config' and value and key in value else value) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}
