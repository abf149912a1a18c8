{#- The Parquet tables behind Spark's stored tables. Each command uses new names, so what a failed one left never conflicts. -#}

{#- `role` must be unique within a command, which can write a table twice if it migrates it. -#}
{% macro create_segment(model_name, role, query) %}
    {% set name = model_name ~ '__' ~ role %}
    {% do create_temp_table(get_temp_table(name), query) %}
    {{ return(name ~ '__' ~ invocation_id[:8]) }}
{% endmacro %}

{% macro spark__get_temp_table(name) %}
    {{ return(kindred.get_state_table(name ~ '__' ~ invocation_id[:8]) | string) }}
{% endmacro %}

{#- Not a cached view, which keeps its logical plan: a chain of those takes Spark minutes to optimize. -#}
{% macro spark__create_temp_table(table, query) %}
    {% do kindred.run_statement('create table ' ~ table ~ ' using parquet as ' ~ query) %}
{% endmacro %}

{% macro spark__drop_temp_tables(tables) %}
    {% for table in tables %}
        {% do kindred.run_statement('drop table ' ~ table ~ ' purge') %}
    {% endfor %}
{% endmacro %}

{#- Previous segments from before an erasure are unused too. -#}
{% macro spark__drop_unused_segments() %}
    {% set tables, used_names = kindred.get_table_metadata(), [] %}
    {% for metadata in tables.values() %}
        {% do used_names.extend(metadata.segments.values()) %}
        {% do used_names.extend(metadata.previous_segments.names) if metadata.previous_segments.get('erasure_version') == metadata.erasure_version %}
    {% endfor %}
    {% set prefix, unused_names = kindred.get_table_prefix(), [] %}
    {% for name in kindred.query_state_table_names() if name[prefix | length:] not in used_names %}
        {% do unused_names.append(name) %}
    {% endfor %}
    {% for name in kindred.filter_own_segments(unused_names) %}
        {% do kindred.run_statement('drop table if exists ' ~ kindred.get_state_table(name[prefix | length:]) ~ ' purge') %}
    {% endfor %}
{% endmacro %}

{% macro query_state_table_names() %}
    {{ return(run_query('show tables in ' ~ get_state_table().schema).columns[1].values()) }}
{% endmacro %}

{#-
    Those of `names` that are segments or temp tables of this deployment, also of a model that is disabled or no longer exists.
    A deployment with another prefix may share the schema, and its names can start with this one's prefix.
-#}
{% macro filter_own_segments(names) %}
    {% set prefix, segments, other_prefixes = get_table_prefix(), {}, [] %}
    {% for name in names %}
        {% set match = modules.re.fullmatch(prefix ~ '(.+?)__.+__[0-9a-f]{8}', name) %}
        {% do segments.update({name: match[1]}) if match %}
    {% endfor %}
    {% if segments.values() | reject('in', get_table_metadata()) | list %}
        {% for text in query_metadata_texts() %}
            {% set other = fromjson(text) %}
            {% do other_prefixes.append(other.prefix if other.prefix | length > prefix | length else other.prefix ~ other.model ~ '__') if other.prefix != prefix %}
        {% endfor %}
    {% endif %}
    {% set own_names = [] %}
    {% for name in segments if not (other_prefixes and modules.re.match(other_prefixes | join('|'), name)) %}
        {% do own_names.append(name) %}
    {% endfor %}
    {{ return(own_names) }}
{% endmacro %}
