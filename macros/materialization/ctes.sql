{#- Splits compiled SQL into its CTEs, and assembles self-contained queries from them. -#}

{#- The top-level CTEs of `sql` as (name, body) pairs, and the select that follows them. -#}
{% macro split_ctes(sql) %}
    {% set re, comment = modules.re, '--[^\\n]*|/\\*.*?\\*/' %}
    {% set space = '(?>\\s+|' ~ comment ~ ')*+' %}
    {% set header = re.compile('(?is)' ~ space ~ '(?:with\\b|,)' ~ space ~ '(\\w+)\\s+as\\s*\\(') %}
    {% set token = re.compile('(?s)[()]|' ~ comment ~ '|' ~ get_quoted_text_pattern()) %}
    {% set ctes, state = [], namespace(position=0, depth=0) %}
    {% for _ in range(sql.count('(')) %}
        {% set start = header.match(sql, state.position) %}
        {% if not start %}
            {% break %}
        {% endif %}
        {% set state.depth = 1 %}
        {% for match in token.finditer(sql, start.end()) %}
            {% set text = match[0] %}
            {% set state.depth = state.depth + (text == '(') - (text == ')') %}
            {% if not state.depth %}
                {% do ctes.append((start[1], sql[start.end():match.start()])) %}
                {% set state.position = match.end() %}
                {% break %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return((ctes, sql[state.position:])) }}
{% endmacro %}

{#- `query`, preceded by those of `steps` that it selects from. `steps` maps a CTE's name to a self-contained query. -#}
{% macro inline_steps(query, steps) %}
    {% set names = modules.re.findall('(?i)(?:\\bfrom\\s|\\bjoin\\s|,)\\s*(\\w+)\\b(?!\\.)', query) %}
    {%- for name in steps if name in names -%}
        {{ 'with' if loop.first else ',' }} {{ name }} {{ get_inline_cte_keyword() }} ({{ steps[name] }}{{ '\n' }})
    {%- endfor %}
    {{ query }}
{% endmacro %}

{#- The model whose SQL a CTE holds: an ephemeral one that dbt injected, or one that evaluation replays. -#}
{% macro get_cte_model(name) %}
    {% set match = modules.re.fullmatch('(?:__dbt__cte__' ~ get_table_prefix() ~ '|training__)(\\w+)', name) if '__' in name %}
    {{ return(graph.nodes.get('model.kindred.' ~ match[1]) if match else none) }}
{% endmacro %}

{% macro get_quoted_text_pattern() %}
    {{ return(adapter.dispatch('get_quoted_text_pattern', 'kindred')()) }}
{% endmacro %}

{% macro default__get_quoted_text_pattern() %}
    {{ return("'[^']*'" ~ '|"[^"]*"') }}
{% endmacro %}

{% macro spark__get_quoted_text_pattern() %}
    {{ return("'(?:[^'\\\\]|\\\\.)*'" ~ '|"(?:[^"\\\\]|\\\\.)*"|`[^`]*`') }}
{% endmacro %}

{#- DuckDB would hold a CTE that is read twice in memory. A model declares that in `temp_tables` where it pays. -#}
{% macro get_inline_cte_keyword() %}
    {{ return(adapter.dispatch('get_inline_cte_keyword', 'kindred')()) }}
{% endmacro %}

{% macro default__get_inline_cte_keyword() %}
    {{ return('as not materialized') }}
{% endmacro %}

{% macro spark__get_inline_cte_keyword() %}
    {{ return('as') }}
{% endmacro %}
