{#- The layout of a file whose columns are given by position, so that no name identifies its delimiter. -#}
{% macro find_positional_layout(config, file, lines, delimiters, given_names) %}
    {% set options = config.read_options %}
    {% set data_lines = lines[options.get('skip', 0):] | map('trim', ' ') | select | list %}
    {% do raise_empty_file(config.label, file.path) if not data_lines %}
    {% set positions = config.columns.values() | select('integer') | list %}
    {% set required_positions = [] %}
    {% for key, position in config.columns.items() if position is integer and key in ['user_id', 'item_id', 'friend_id', 'doc_id', 'text', 'feature', 'value'] %}
        {% do required_positions.append(position) %}
    {% endfor %}
    {% set min_width = required_positions | max | default(1) %}
    {% set delimiter = choose_delimiter(config, file, data_lines, delimiters, min_width) %}

    {% set rows = [] %}
    {% for line in data_lines %}
        {% do rows.append(split_record(line, delimiter, config)) %}
    {% endfor %}
    {% do check_not_baskets(config, file, rows) if config.label == 'kindred_events' and config.by_position %}
    {#- Mahout's `user,item[,value]` has rows of two lengths. -#}
    {% set is_mahout = config.by_position and rows[0] | length == 2 and (config.label == 'kindred_events' or 3 in positions) %}
    {% set is_single_column = 2 * rows | map('length') | select('eq', 1) | list | length >= rows | length %}
    {% set width = [1 if is_single_column and positions == [1] else rows[0] | length, given_names | length, 3 if is_mahout else 0] | max %}
    {% set has_header = not config.by_position %}
    {% set names = build_unique_names(given_names + ((rows[0] if has_header else []) + [''] * width)[given_names | length:width]) %}
    {% for key, position in config.columns.items() if position is integer and position > width %}
        {% do raise_missing_column(config, key, names if has_header and 'user_id' not in config.columns else [], file.path,
            ' Its first line has ' ~ rows[0] | length ~ ' cells. If the separator is not ' ~ tojson(delimiter) ~ ', set read_options.delim.') %}
    {% endfor %}
    {% set skip = options.get('skip', 0) %}
    {{ return({
        'delimiter': delimiter, 'has_header': has_header, 'names': names, 'is_padded': false,
        'skip': skip + (lines[skip:] | map('trim', ' ') | list).index(data_lines[0]),
        'min_width': 1 if options.get('null_padding') else width if has_header else min_width,
    }) }}
{% endmacro %}

{% macro choose_delimiter(config, file, lines, delimiters, min_width) %}
    {% set is_given = delimiters | length == 1 %}
    {% set full_width = config.columns.values() | select('integer') | max | default(2) %}
    {% set fitting, wide_enough, widths_by_delimiter = [], [], {} %}
    {% for delimiter in delimiters if delimiter in lines[0] %}
        {% set widths = widths_by_delimiter.setdefault(delimiter, []) %}
        {% for line in lines %}
            {% do widths.append(split_record(line, delimiter, config) | length) %}
        {% endfor %}
        {% do fitting.append(delimiter) if 2 * widths | select('ge', [min_width, 2] | max) | list | length > widths | length or widths[0] >= full_width > 2 %}
        {% do wide_enough.append(delimiter) if delimiter in fitting and widths | max >= full_width %}
    {% endfor %}
    {% set fitting = wide_enough or fitting %}
    {#- Tabs rarely occur in values. A | often does, so it wins only if it gives each line more cells than the others do. -#}
    {% set others = fitting | reject('eq', '|') | list %}
    {% set other_width = widths_by_delimiter.items() | selectattr(0, 'in', others) | map('last') | map('max') | max | default(0) %}
    {% set has_bar_columns = '|' in fitting and widths_by_delimiter['|'] | unique | list | length == 1 and widths_by_delimiter['|'][0] > other_width %}
    {% set fitting = ['\t'] if '\t' in fitting else ['|'] if has_bar_columns else others or fitting %}
    {% if not is_given and '\t' not in fitting and modules.re.findall('(?m)^[^,;|\n]+::', lines | join('\n')) | length == lines | length %}
        {% do raise_error(config.label ~ ': the separator of ' ~ file.path ~ ' may be `::`. Set read_options.delim to "::", or to the right separator.') %}
    {% elif fitting == ['|'] and full_width == 1 and not is_given %}
        {% do raise_error(config.label ~ ': a | in ' ~ file.path ~ ' may separate columns or be part of an id. Set read_options.delim to "|" or ",".') %}
    {% elif fitting | length > 1 %}
        {% do raise_error(config.label ~ ': both "," and ";" fit as the separator of ' ~ file.path ~ '. Set read_options.delim to one of them.') %}
    {% elif not fitting and min_width > 1 and split_record(lines[0], delimiters[0], config) | length == 1 %}
        {% do raise_error(
            config.label ~ ': the first line of ' ~ file.path ~ ' has one cell, and ' ~ min_width ~ ' are needed. '
            ~ 'Set read_options.delim to its separator, or read_options.skip to the number of title lines.'
        ) %}
    {% endif %}
    {{ return((fitting or delimiters)[0]) }}
{% endmacro %}

{#- Rows of many lengths whose first cells also occur in later positions are lists of items, not events. -#}
{% macro check_not_baskets(config, file, rows) %}
    {% set widths = rows | map('select') | map('list') | map('length') | select | unique | list %}
    {% set later_cells = [] %}
    {% for row in rows %}
        {% do later_cells.extend(row[2:] | select) %}
    {% endfor %}
    {#- Mahout's `user,item[,value[,time]]` has up to three lengths, and a value may equal a user id. -#}
    {% set has_overlap = rows | map('first') | select('in', later_cells) | list and widths | sort != [2, 3, 4] %}
    {% if config.user_id is none and widths | length > (2 if has_overlap else 4) %}
        {% do raise_error(
            config.label ~ ': the lines of ' ~ file.path ~ ' have from ' ~ widths | min ~ ' to ' ~ widths | max ~ ' cells, like one basket per line. '
            ~ 'Events need one row for each user and item: unpivot the file in a model. If these are events, set user_id and item_id to their positions.'
        ) %}
    {% endif %}
{% endmacro %}
