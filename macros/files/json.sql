{#- JSON Lines or a JSON array. Scalars are read as text, so that one file's types are not forced on another's. -#}
{% macro open_json_files(config, files) %}
    {% set options = dict({'hive_types_autocast': false}, **config.read_options) %}
    {% if options.pop('encoding', 'utf-8') | lower not in ['utf-8', 'utf8'] %}
        {% do raise_error(config.label ~ ': read_options.encoding does not apply to JSON. Save ' ~ files[0].path ~ ' as UTF-8.') %}
    {% endif %}
    {% set object_options = {'hive_partitioning': false} %}
    {% for key in ['format', 'compression', 'maximum_object_size'] if key in options %}
        {% do object_options.update({key: options[key]}) %}
    {% endfor %}
    {% set query %}
        select filename, key, bool_or(type in ('OBJECT', 'ARRAY')), bool_or(type not in ('OBJECT', 'ARRAY', 'NULL')), bool_or(type = 'DOUBLE')
        from (
            select filename, unnest(json_keys(json)) as key, unnest(json_type(json, '$.*')) as type
            from {{ format_reader_call('read_json_objects', files, object_options) }}
        )
        group by all
        order by all
    {% endset %}
    {% set keys_by_path = {} %}
    {% for path, key, has_nested, has_scalar, has_float in query_files(config.label, query) %}
        {% do keys_by_path.setdefault(path, {}).update({key: ('mixed' if has_scalar else 'nested') if has_nested else 'float' if has_float else 'scalar'}) %}
    {% endfor %}

    {% set groups, sources = {}, [] %}
    {% for file in files if file.path in keys_by_path %}
        {% do groups.setdefault(keys_by_path[file.path] | string, []).append(file) %}
    {% else %}
        {% do raise_error(config.label ~ ': ' ~ files[0].path ~ ' has no JSON objects.') if not config.columns.loaded_at %}
    {% endfor %}
    {% for group in groups.values() %}
        {% set keys = keys_by_path[group[0].path] %}
        {% for key, name in config.columns.items() if is_id_key(key) and keys.get(find_column(name, keys | list)) in ['nested', 'mixed'] %}
            {% do raise_nested_id(config, key) %}
        {% endfor %}
        {% set columns = dict.fromkeys(get_used_columns(config, keys | list) or (keys | list)[:1], 'VARCHAR') %}
        {% for name in columns if keys[name] == 'nested' %}
            {% do columns.update({name: infer_json_type(config, group, name, object_options)}) %}
        {% endfor %}
        {% set sql = format_reader_call('read_json', group, dict({'columns': columns, 'records': 'true'}, **options)) %}
        {#- A value that is no object, or a repeated key, must fail here, where the error does not quote the record. -#}
        {% do query_files(config.label, 'select count(columns(*)) from ' ~ sql) if is_file_plugin_loaded() %}
        {#- Python writes a missing value as an unquoted NaN. -#}
        {% set replacements = [] %}
        {% for name in columns if keys[name] == 'float' %}
            {% do replacements.append('nullif(' ~ quote_identifier(name) ~ ", 'NaN') as " ~ quote_identifier(name)) %}
        {% endfor %}
        {% do sources.append({
            'sql': '(select * replace (' ~ replacements | join(', ') ~ ') from ' ~ sql ~ ')' if replacements else sql,
            'types': dict(dict.fromkeys(keys | list + group[0].partition_keys, 'VARCHAR'), **options.get('columns', columns)),
            'path': group[0].path,
            'is_text': true,
        }) %}
    {% endfor %}
    {{ return(sources) }}
{% endmacro %}

{#- The SQL type of one nested key. Other keys are never typed, so their irregularities do not matter. -#}
{% macro infer_json_type(config, files, key, object_options) %}
    {% set pointer = '/' ~ key | replace('~', '~0') | replace('/', '~1') %}
    {% set query = 'select json_group_structure(json -> ' ~ quote_string(pointer) ~ ') from ' ~ format_reader_call('read_json_objects', files, object_options) %}
    {{ return(format_json_type(fromjson(query_files(config.label, query)[0][0]))) }}
{% endmacro %}

{% macro format_json_type(structure) -%}
    {%- if structure is string -%}
        {{ 'VARCHAR' if structure in ['JSON', 'NULL'] else structure }}
    {%- elif structure is mapping -%}
        STRUCT({% for key in structure | unique %}{{ quote_identifier(key) }} {{ format_json_type(structure[key]) }}{{ ', ' if not loop.last }}{% endfor %})
    {%- else -%}
        {{ format_json_type(structure[0]) }}[]
    {%- endif -%}
{%- endmacro %}
