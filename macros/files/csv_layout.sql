{#-
    The layout of a delimited file, from its first lines: {delimiter, skip, has_header, names, min_width, is_padded}.
    The header is the first line that has the configured columns. If no line has, the result is none.
-#}
{% macro find_csv_layout(config, file, lines, delimiters) %}
    {% set options, required = config.read_options, get_header_names(config, file) %}
    {% set given_names = options.get('names') or options.get('column_names') or options.get('columns', {}) | list %}
    {% if config.by_position or given_names or not required %}
        {{ return(find_positional_layout(config, file, lines, delimiters, given_names)) }}
    {% endif %}
    {% set match = find_header(config, lines, delimiters, required) %}
    {% if not match or match.match_count < required | unique | list | length %}
        {{ return(none) }}
    {% endif %}
    {% for name in required if match.cells.count(find_column(name, match.cells)) > 1 %}
        {% do raise_error(config.label ~ ': the header of ' ~ file.path ~ ' has the column `' ~ name ~ '` twice. Rename one.') %}
    {% endfor %}
    {#- Rows may lack the unnamed columns that a spreadsheet leaves at the end of a header. -#}
    {% set named_cells = match.cells | select | list %}
    {{ return({
        'delimiter': match.delimiter, 'skip': match.index, 'has_header': true, 'names': build_unique_names(match.cells),
        'min_width': 1 if options.get('null_padding') else match.cells | length - (match.cells | reverse | list).index(named_cells[-1]),
        'is_padded': match.cells | length > 1 and lines[match.index].count(match.delimiter ~ ' ') >= match.cells | length - 1,
    }) }}
{% endmacro %}

{#- The configured column names that a header must have. -#}
{% macro get_header_names(config, file) %}
    {% set names, optional_names = [], [] %}
    {% for key, name in config.columns.items() if name is string and find_column(name, file.partition_keys) is none %}
        {% do (optional_names if key in config.get('may_lack', []) else names).append(name) %}
    {% endfor %}
    {{ return((names or optional_names)[:1 if config.read_options.get('union_by_name') else none]) }}
{% endmacro %}

{#- The first line, and its delimiter, with the most of `names`: {index, delimiter, cells, match_count}. -#}
{% macro find_header(config, lines, delimiters, names) %}
    {% set normalized_names, candidates = normalize_column_names(names), [] %}
    {% for line in lines %}
        {% set index = loop.index0 %}
        {% if line | trim and index >= config.read_options.get('skip', 0) %}
            {% for delimiter in delimiters if delimiter in line or delimiter == delimiters[0] %}
                {#- A quoted header cell may span lines. -#}
                {% set cells = split_record(lines[index:index + (10 if line.count('"') is odd else 1)] | join('\n'), delimiter, config) %}
                {% set match_count = normalized_names | unique | select('in', normalize_column_names(cells)) | list | length %}
                {% do candidates.append({
                    'index': index, 'delimiter': delimiter, 'cells': cells, 'match_count': match_count,
                    'priority': [match_count, -index, cells | length],
                }) %}
            {% endfor %}
            {% if normalized_names | unique | list | length in candidates | map(attribute='match_count') %}
                {% break %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(candidates | max(attribute='priority') if candidates else none) }}
{% endmacro %}

{#- The trimmed cells of the first record in `text`. -#}
{% macro split_record(text, delimiter, config) %}
    {% set separator, quote = modules.re.escape(delimiter), config.read_options.get('quote', '"') or '\x00' %}
    {% set pattern = '(?: *Q((?:[^Q]|QQ)*+)Q *|(.*?))(' | replace('Q', modules.re.escape(quote)) ~ separator ~ '|\n|$)' %}
    {% set cells = [] %}
    {% for quoted, unquoted, terminator in modules.re.findall(pattern, text) %}
        {% do cells.append((quoted | replace(quote ~ quote, quote) or unquoted) | trim) %}
        {% if terminator != delimiter %}
            {% break %}
        {% endif %}
    {% endfor %}
    {{ return(cells) }}
{% endmacro %}

{% macro build_unique_names(cells) %}
    {% set names = {} %}
    {% for cell in cells %}
        {% set name = 'column' ~ loop.index0 if not cell else cell ~ '_' ~ loop.index0 if cell | lower in names else cell %}
        {% do names.update({name | lower: name}) %}
    {% endfor %}
    {{ return(names.values() | list) }}
{% endmacro %}

{% macro raise_missing_header(config, file, lines, delimiters) %}
    {% set match = find_header(config, lines, delimiters, get_header_names(config, file)) %}
    {% do raise_empty_file(config.label, file.path) if not match %}
    {#- The line may be a data row, and a message must not quote a user id. Only a header has a cell that names an id column. -#}
    {% set id_names = normalize_column_names([config.columns.user_id, config.columns.item_id] | select('string') | list) | select | list %}
    {% for entity in ['user', 'customer', 'item', 'product'] %}
        {% do id_names.append(entity ~ 'id') %}
    {% endfor %}
    {% set is_header = 'user_id' not in config.columns or normalize_column_names(match.cells) | select('in', id_names) | list %}
    {% for key, name in config.columns.items() if name in get_header_names(config, file) and find_column(name, match.cells) is none %}
        {% do raise_missing_column(
            config, key, match.cells if is_header else [], file.path, '' if match.match_count and is_header else
            ' If the file has no header, set read_options: {header: false}. If its separator is not a comma, semicolon, tab or |, set read_options.delim.'
        ) %}
    {% endfor %}
{% endmacro %}
