{#- Views and tables that store their descriptions, for BI tools. -#}

{% macro default__create_documented_view(view, query, description, columns) %}
    {% call statement('view') %}
        create schema if not exists {{ view.without_identifier() }};
        create or replace view {{ view }} as {{ query }};
        {{ kindred.comment_on_relation('view', view, description, columns) }}
    {% endcall %}
    {% do adapter.commit() %}
{% endmacro %}

{% macro default__create_documented_table(table, description, columns) %}
    {% call statement('table', auto_begin=false) %}
        create schema if not exists {{ table.without_identifier() }};
        create table if not exists {{ table }} (
            {%- for column in columns %}
            {{ column.name }} {{ column.data_type }}{{ ',' if not loop.last }}
            {%- endfor %}
        );
        {{ kindred.comment_on_relation('table', table, description, columns) }}
    {% endcall %}
{% endmacro %}

{% macro comment_on_relation(relation_type, relation, description, columns) %}
    comment on {{ relation_type }} {{ relation }} is {{ quote_string(description) }};
    {%- for column in columns %}
    comment on column {{ relation }}.{{ column.name }} is {{ quote_string(column.description) }};
    {%- endfor %}
{% endmacro %}

{% macro spark__create_documented_view(view, query, description, columns) %}
    {#- `create or replace` makes a view vanish for a moment, so one that already has these columns is altered. -#}
    {% set information = (load_relation(view) or {}).get('information') or '' %}
    {% if modules.re.findall('(?m)^ \\|-- (\\w+): ', information) == columns | map(attribute='name') | list %}
        {% set is_current = 'View Text: ' ~ query.split() | join(' ') ~ ' View ' in information.split() | join(' ') %}
        {% do kindred.run_statement('alter view ' ~ view ~ ' as ' ~ query) if not is_current %}
    {% else %}
        {% call statement('view') %}
            create or replace view {{ view }} (
                {%- for column in columns %}
                {{ column.name }} comment {{ kindred.quote_string(column.description) }}{{ ',' if not loop.last }}
                {%- endfor %}
            ) comment {{ kindred.quote_string(description) }} as {{ query }}
        {% endcall %}
    {% endif %}
{% endmacro %}

{% macro spark__create_documented_table(table, description, columns) %}
    {% do kindred.run_statement('create schema if not exists ' ~ table.without_identifier()) %}
    {% call statement('table', auto_begin=false) %}
        create table if not exists {{ table }} (
            {%- for column in columns %}
            {{ column.name }} {{ column.data_type }} comment {{ kindred.quote_string(column.description) }}{{ ',' if not loop.last }}
            {%- endfor %}
        ) using parquet comment {{ kindred.quote_string(description) }}
    {% endcall %}
{% endmacro %}
