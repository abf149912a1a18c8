{#- The files of a path, directory or glob, as [{path, size, signature, partition_keys}], sorted by path. -#}
{% macro list_files(label, location) %}
    {% set cache = get_run_cache('file_listings') %}
    {% if location not in cache %}
        {% set files = [] %}
        {% for path, size, modified_at in adapter.dispatch('query_file_listing', 'kindred')(label, location) %}
            {% do files.append({
                'path': path,
                'size': size | int,
                'signature': local_md5([path, size, modified_at] | join('|'))[:12],
                'partition_keys': modules.re.findall('(?:^|/)([^/=]+)=[^/=]*(?=/)', path) | unique | list,
            }) %}
        {% endfor %}
        {% do cache.update({location: files}) %}
    {% endif %}
    {% if not cache[location] %}
        {% do raise_error(label ~ ': no file matches ' ~ location ~ '. Correct `from`; a relative path starts in the directory where dbt runs.') %}
    {% endif %}
    {{ return(cache[location]) }}
{% endmacro %}

{#- Rows of (path, size, modification time), without names that start with _ or . below the part that `location` spells out. -#}
{% macro default__query_file_listing(label, location) %}
    {% set is_complete = '**' in location or modules.re.match('https?://', location) %}
    {% set patterns = [location] if is_complete else [location, location.rstrip('/') ~ '/**'] %}
    {% set literal_prefix, names_hidden = kindred.split_glob(location) %}
    {% set expanded_prefix = env_var('HOME', '~') ~ literal_prefix[1:] if location.startswith('~') else literal_prefix %}
    {% set depth = expanded_prefix.split('/') | select | list | length %}
    {% set query %}
        select distinct filename, size, epoch_us(last_modified)
        from read_blob({{ kindred.format_duckdb_value(patterns) }})
        where {{ 'true' if names_hidden else "not regexp_matches(filename, '^/*([^/]+/+){" ~ depth ~ ",}[_.]')" }}
        order by filename
    {% endset %}
    {{ return(kindred.query_files(label, query)) }}
{% endmacro %}

{#- The view is used for this listing alone: a `from` clause has no way to ask for a recursive lookup. -#}
{% macro spark__query_file_listing(label, location) %}
    {% do kindred.prepare_connection() %}
    {% set view = 'kindred_listing_' ~ local_md5(location) %}
    {% do kindred.run_statement(
        'create or replace temporary view ' ~ view ~ ' using binaryFile options (path ' ~ kindred.quote_string(location) ~ ', recursiveFileLookup true)'
    ) %}
    {#- Spark lists absolute paths, and includes hidden directories that a glob matches. -#}
    {% set literal_prefix, names_hidden = kindred.split_glob(location) %}
    {% set root = '/' ~ modules.re.sub('^(\\w+:)?(\\.{0,2}/)*', '', literal_prefix) %}
    {% set rows = [] %}
    {% for row in run_query('select path, length, unix_micros(modificationTime) from ' ~ view ~ ' order by path') %}
        {% set relative_path = row[0].rpartition(root)[2] if root in row[0] else '' %}
        {% do rows.append(row) if names_hidden or not modules.re.search('(^|/)[_.]', relative_path) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}

{#- The directories of `location` before its first wildcard, and whether the rest asks for hidden names. -#}
{% macro split_glob(location) %}
    {% set literal_prefix = modules.re.sub('[^/]*[*?].*', '', location.rstrip('/') ~ '/') %}
    {{ return([literal_prefix, modules.re.search('(^|/)[_.]', location[literal_prefix | length:]) is not none]) }}
{% endmacro %}

{% macro drop_empty_files(label, files) %}
    {% set nonempty_files = files | selectattr('size') | list %}
    {% if not nonempty_files %}
        {% do raise_empty_file(label, files[0].path) %}
    {% elif nonempty_files | length < files | length %}
        {% do log('Kindred: ' ~ label ~ ' skips ' ~ (files | length - nonempty_files | length) ~ ' empty files.', info=true) %}
    {% endif %}
    {{ return(nonempty_files) }}
{% endmacro %}

{% macro raise_empty_file(label, path) %}
    {% do raise_error(label ~ ': ' ~ path ~ ' is empty, without even a header. Check that its export finished.') %}
{% endmacro %}
