{#-
    Finds the configured columns in each source. A source is a table, or files with one schema:
      sql       a `from` clause
      types     {column: type}; none if it cannot be inspected yet
      path      its first file, for messages
      is_text   whether the format has no types, so that every column is read as text
      is_empty  whether it only contributes its types
    Returns names, types and type_categories by key, and `sources`, each with `expressions` by key.
-#}
{% macro resolve_columns(config, sources) %}
    {% set input = {'names': {}, 'types': {}, 'type_categories': {}, 'sources': []} %}
    {% for source in sources %}
        {% do input.sources.append(dict(source, expressions={})) %}
    {% endfor %}
    {% for key, name in config.columns.items() %}
        {% set columns = [] %}
        {% for source in sources %}
            {% do columns.append(resolve_column(source, name)) %}
        {% endfor %}
        {% set found = columns | select | list %}
        {% set is_optional = key in config.get('may_lack', []) or (found and config.read_options.get('union_by_name')) %}
        {% if none in columns and not is_optional %}
            {% set source = sources[columns.index(none)] %}
            {% do raise_missing_column(config, key, source.types | list, source.get('path')) %}
        {% endif %}
        {% if found %}
            {% set categories = found | map(attribute='type_category') | unique | list %}
            {% set types = found | map(attribute='type') | unique | list %}
            {#- A union would widen differing types, which rounds ids and shifts times. Text loses nothing. -#}
            {% set is_converted = categories | length > 1 or categories[0] in ['binary', 'nested']
                or (categories == ['fraction'] and types | length > 1) or sources | selectattr('is_text') | list %}
            {% for source in input.sources %}
                {% set column = columns[loop.index0] %}
                {% do check_id_type(config, key, column, source) if column and is_id_key(key) %}
                {% do source.expressions.update({key: 'null' if not column
                    else convert_to_text(column.sql, column.type_category, is_id_key(key)) if is_converted else column.sql}) %}
            {% endfor %}
            {% do input.names.update({key: found[0].name}) %}
            {% do input.type_categories.update({key: 'text' if is_converted else categories[0]}) %}
            {% do input.types.update({key: 'string' if is_converted
                else 'decimal(38, 0)' if types | length > 1 and categories == ['whole'] else types[0]}) %}
        {% endif %}
    {% endfor %}
    {% do input.type_categories.update({'row_id': 'text'}) if 'row_id_prefix' in config %}
    {% do input.types.update({'row_id': 'string'}) if 'row_id_prefix' in config %}
    {{ return(input) }}
{% endmacro %}

{% macro is_id_key(key) %}
    {{ return(key.endswith('_id') or key in ['label', 'feature']) }}
{% endmacro %}

{#- The column, or the struct field `a.b`, that `name` refers to. None if there is none. -#}
{% macro resolve_column(source, name, parent_sql='') %}
    {% set types = source.types if source.types is not none else {name | string: 'string'} %}
    {% set match = find_column(name if source.types is not none else name | string, types | list) %}
    {% if match is not none %}
        {{ return({'name': match, 'sql': parent_sql ~ quote_identifier(match), 'type': types[match], 'type_category': get_type_category(types[match])}) }}
    {% endif %}
    {% set parent, _, field = (name | string).partition('.') %}
    {% set parent = find_column(parent, types | list) %}
    {% if parent is none or not modules.re.match('(?is)struct.*[)>]$', types[parent]) %}
        {{ return(none) }}
    {% endif %}
    {% set sql = parent_sql ~ quote_identifier(parent) %}
    {% set fields = get_column_types('(select parent.* from (select ' ~ sql ~ ' as parent from ' ~ source.sql ~ ') as structs) as fields') %}
    {{ return(resolve_column(dict(source, types=fields), field, sql ~ '.')) }}
{% endmacro %}

{#- The entry of `names` that `name` matches: by position, exactly, or else ignoring case, spaces, _, # and -. -#}
{% macro find_column(name, names) %}
    {% if name is integer %}
        {{ return(names[name - 1] if name <= names | length else none) }}
    {% elif name in names %}
        {{ return(name) }}
    {% endif %}
    {% set normalized = normalize_column_names(names + [name]) %}
    {{ return(names[normalized.index(normalized[-1])] if normalized.count(normalized[-1]) == 2 else none) }}
{% endmacro %}

{% macro normalize_column_names(names) %}
    {{ return(modules.re.sub('[\\s_#-]', '', names | join('\x00') | lower).split('\x00')) }}
{% endmacro %}

{#- The query of `input.rows`: the sources under the user's `where`, with Kindred's column names. -#}
{% macro select_input_rows(config, input, formats, is_single_file) -%}
    {%- set is_numbered = is_single_file and 'loaded_at' not in input.names -%}
    (
    {%- if 'row_id_prefix' in config %}
        select *, concat({{ quote_string(config.row_id_prefix) }}, {{ 'row_index' if is_numbered else build_content_id(input) }}) as row_id from (
    {%- endif %}
    {%- for source in input.sources %}
        {{ 'union all' if not loop.first }}
        select {% for key in input.names %}kindred_{{ key }} as {{ key }}{{ ', ' if not loop.last }}{% endfor %}
            {{- ', kindred_row_index as row_index' if 'row_id_prefix' in config and is_numbered }}
        from (
            select
                {%- for key, expression in source.expressions.items() %}
                {{ expression }} as kindred_{{ key }},
                {%- endfor %}
                {{ 'row_number() over () as kindred_row_index,' if 'row_id_prefix' in config and is_numbered }}
                {{ select_condition_columns(config, input, source, formats) if config.where and not source.is_empty else '*' }}
            from {{ source.sql }} as input
        ) as input
        where {{ 'false' if source.is_empty else config.where or 'true' }}
    {%- endfor %}
    {{ ') as input_rows' if 'row_id_prefix' in config }}
    )
{%- endmacro %}

{#- An id that does not depend on row order: a hash of the text and loaded_at, and a counter among duplicates. -#}
{% macro build_content_id(input) -%}
    {%- set loaded_at = ', ' ~ convert_to_text('loaded_at', input.type_categories.loaded_at) if 'loaded_at' in input.names else '' -%}
    {%- set digest = "left(md5(concat_ws(' ', cast(text as string)" ~ loaded_at ~ ')), 16)' -%}
    {{ digest }}, '-', row_number() over (partition by {{ digest }} order by {{ input.names | join(' nulls last, ') }} nulls last)
{%- endmacro %}
