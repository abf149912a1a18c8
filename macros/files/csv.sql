{#- One source per layout. DuckDB reads the files that pass a strict scan, and the plugin parses the others in memory. -#}
{% macro open_csv_files(config, files, is_workbook) %}
    {% do require_file_plugin(config.label, files[0].path ~ ' is a workbook.') if is_workbook %}
    {% set skip = config.read_options.get('skip', 0) %}
    {% do raise_error(config.label ~ '.read_options.skip must be a number of lines, not `' ~ skip ~ '`.') if skip is not integer or skip < 0 %}
    {% set encoding = config.read_options.get('encoding', 'utf-8') | lower %}
    {% set is_native = not is_workbook and encoding in ['utf-8', 'utf-16', 'latin-1'] %}
    {% do require_file_plugin(config.label, files[0].path ~ ' has the encoding ' ~ encoding ~ '.') if not is_native %}

    {% set groups, layouts_by_line = {}, {} %}
    {% set first_lines = read_first_lines(config, files, 1) if files | length > 1 and not is_workbook and not config.by_position else {} %}
    {% for file in files %}
        {% set first_line = first_lines.get(file.path, {}).get('') | string %}
        {% set layout = layouts_by_line.get(first_line) or detect_csv_layout(config, file, is_workbook) %}
        {% do layouts_by_line.update({first_line: layout}) if first_lines and layout and layout.skip == 0 %}
        {% do groups.setdefault(layout | string, [layout, []])[1].append(file) if layout %}
    {% endfor %}
    {% do raise_empty_file(config.label, files[0].path) if not groups and not config.columns.loaded_at %}

    {% set sources = [] %}
    {% for layout, group in groups.values() %}
        {% set layout = dict(layout, **get_column_roles(config, layout.names)) %}
        {#- Events list a repeated header in rejected_events. -#}
        {% do layout.update(drops_repeated_header=layout.has_header and layout.used_columns | length > 1 and config.label != 'kindred_events') %}
        {% do sources.append({
            'sql': (is_native and not layout.has_irregular_title and read_csv_natively(config, group, layout)) or read_csv_with_plugin(config, group, layout),
            'types': dict.fromkeys(layout.names + group[0].partition_keys, 'VARCHAR'),
            'path': group[0].path,
            'is_text': true,
        }) %}
    {% endfor %}
    {{ return(sources) }}
{% endmacro %}

{#- None for a file that has only blank lines. -#}
{% macro detect_csv_layout(config, file, is_workbook) %}
    {% set options = config.read_options %}
    {% set delimiter = ',' if is_workbook else options.get('delim') or options.get('sep') or options.get('delimiter') or options.get('separator') %}
    {% set delimiters = [delimiter | replace('\\t', '\t')] if delimiter
        else ['\t', ',', ';', '|'] if modules.re.search('(?i)\\.tsv(\\.|$)', file.path) else [',', '\t', ';', '|'] %}
    {% set line_count = options.get('skip', 0) + (20 if config.by_position else 100) %}
    {% set sheets, layouts = read_first_lines(config, [file], line_count)[file.path], [] %}
    {% for sheet, lines in sheets.items() if lines | join | trim %}
        {% if '\x00' in lines[:2] | join and modules.re.search('(\x00.){3}|^\ufffd\ufffd|^PK\x03|^PAR1', lines[:2] | join) %}
            {% do raise_error(config.label ~ ': ' ~ file.path ~ ' is not UTF-8 text. Set read_options.encoding, such as utf-16, or give a file of another format its extension.') %}
        {% endif %}
        {% set layout = find_csv_layout(config, file, lines, delimiters) %}
        {#- DuckDB skips records, not lines, so an unbalanced quote in a title would hide rows. -#}
        {% set titles = modules.re.sub('(?m)(^|[,;|\t])"[^"\n]*"(?=$|[,;|\t])', '', lines[:layout.skip] | join('\n')) if layout else '' %}
        {% do layouts.append(dict(layout, sheet=sheet, has_irregular_title='"' in titles)) if layout %}
    {% else %}
        {{ return(none) }}
    {% endfor %}
    {% if layouts | length > 1 %}
        {% do raise_error(config.label ~ ': several sheets of ' ~ file.path ~ ' fit. Set read_options.sheet to one of: ' ~ layouts | join(', ', 'sheet') ~ '.') %}
    {% elif not layouts %}
        {% set lines = sheets.values() | sum(start=[]) %}
        {% do raise_error(config.label ~ ': ' ~ file.path ~ ' is not UTF-8 text. Set read_options.encoding, such as windows-1252.') if '\ufffd' in lines[0] %}
        {% do raise_missing_header(config, file, lines, delimiters) %}
    {% endif %}
    {{ return(layouts[0]) }}
{% endmacro %}

{#- {path: {sheet: lines}}. A text file has one sheet, named ''. -#}
{% macro read_first_lines(config, files, line_count) %}
    {% set options = config.read_options %}
    {% if is_file_plugin_loaded() and '://' not in files[0].path %}
        {% set arguments = {'paths': files | map(attribute='path') | list, 'line_count': line_count, 'options': options} %}
        {{ return(get_plugin_result(config.label, call_file_plugin('read_first_lines', arguments))) }}
    {% endif %}
    {% set line_options = {
        'auto_detect': false, 'header': false, 'columns': {'line': 'VARCHAR'}, 'delim': '\x01', 'quote': '', 'escape': '', 'strict_mode': false,
        'ignore_errors': true, 'hive_partitioning': false, 'encoding': options.get('encoding', 'utf-8'), 'compression': options.get('compression', 'auto'),
    } %}
    {% set lines_by_path = {} %}
    {% for file in files %}
        {% set query = "select to_json(list(coalesce(line, '') order by ordinality)) from (select * from "
            ~ format_reader_call('read_csv', [file], line_options) ~ ' with ordinality limit ' ~ line_count ~ ')' %}
        {% do lines_by_path.update({file.path: {'': fromjson(query_files(config.label, query)[0][0] or '[]')}}) %}
    {% endfor %}
    {{ return(lines_by_path) }}
{% endmacro %}

{#- Which of a file's columns are read, which have null markers, and which must not have one. -#}
{% macro get_column_roles(config, names) %}
    {% set id_columns = [] %}
    {% for key, name in config.columns.items() if is_id_key(key) and find_column(name, names) is not none %}
        {% do id_columns.append(find_column(name, names)) %}
    {% endfor %}
    {{ return({
        'used_columns': get_used_columns(config, names) or names[:1],
        'id_columns': id_columns | unique | list,
        'label_column': find_column(config.columns.label, names) if 'label' in config.columns and config.null_values is none else none,
        'null_values': ['\\N', 'NULL', 'null', 'NA', 'N/A', '#N/A', 'NaN', 'nan'] if config.null_values is none else config.null_values,
    }) }}
{% endmacro %}

{% macro read_csv_with_plugin(config, files, layout) %}
    {% do require_file_plugin(config.label, files[0].path ~ (' or a file like it' if files | length > 1 else '')
        ~ ' has irregular rows, quotes or line ends, or needs read_options.encoding.') %}
    {% if '://' in files[0].path %}
        {% do raise_error(config.label ~ ': ' ~ files[0].path ~ ' is not regular CSV in its encoding. Such files are read only from a local path.') %}
    {% endif %}
    {% set partition_keys = files[0].partition_keys | reject('in', layout.names) | list %}
    {% set arguments = {'paths': files | map(attribute='path') | list, 'layout': layout, 'options': config.read_options, 'partition_keys': partition_keys} %}
    {% set table = get_plugin_result(config.label, call_file_plugin('load_table', arguments)) %}
    {% do raise_null_marker_label(config, *table.label_marker) if table.label_marker %}
    {% if table.repeated_header_count %}
        {% do log('Kindred: ' ~ config.label ~ ' rejects ' ~ table.repeated_header_count ~ ' repeated header lines.', info=true) %}
    {% endif %}
    {% set sql -%}
        (
            select {% for name in layout.used_columns + partition_keys %}cells[{{ loop.index }}] as {{ quote_identifier(name) }}{{ ', ' if not loop.last }}{% endfor %}
            from (select kindred_file_row('{{ table.key }}', range) as cells from range({{ table.row_count }}))
        )
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}
