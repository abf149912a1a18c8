{#- A directory of text files as a `from` clause with doc_id, text and label. Bytes that are not UTF-8 are replaced. -#}
{% macro default__read_label_directories(label, path) %}
    {% set directory = path.rstrip('/') ~ '/' %}
    {% set labelled, unlabelled = (path, none) if '*' in path else (directory ~ '[!._]*/[!._]*', directory ~ '[!._]*') %}
    {% set first_match = 'select min(file) from glob(%s)' %}
    {% if not kindred.query_scalar(first_match % kindred.format_duckdb_value([labelled, unlabelled or labelled])) %}
        {% set nested = kindred.query_scalar(first_match % kindred.quote_string(directory ~ '**')) %}
        {% do kindred.raise_error(label ~ ': ' ~ path ~ ' holds no <label>/<file>' ~ (', only files such as ' ~ nested if nested else '') ~ '. Name the directory that holds one directory per label.') %}
    {% endif %}
    {% set nested = kindred.query_scalar(first_match % kindred.quote_string(labelled ~ '/[!._]*')) if unlabelled %}
    {% if nested %}
        {% do kindred.raise_error(label ~ ': ' ~ nested ~ ' lies deeper than <label>/<file>. Move it, or choose the files with a glob such as ' ~ directory ~ '*/*.') %}
    {% endif %}
    {% set source -%}
        (
            select filename as doc_id, decode(content, 'replace') as text, parse_path(filename)[-2] as label
            from read_blob({{ kindred.quote_string(labelled) }})
            {%- if unlabelled %}
            union all
            select filename, decode(content, 'replace'), null from read_blob({{ kindred.quote_string(unlabelled) }})
            {%- endif %}
        )
    {%- endset %}
    {{ return(source) }}
{% endmacro %}

{% macro spark__read_label_directories(label, path) %}
    {% do kindred.raise_error(label ~ '.folders is for DuckDB. On Spark, load the files into a table or Parquet.') %}
{% endmacro %}
