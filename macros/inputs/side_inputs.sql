{#- The inputs beside the events: lists of users and items. -#}

{#- The ids in one column of an input, as `id`; no rows if the input is not configured. -#}
{% macro select_input_ids(input, column) -%}
    {%- if column in input.type_categories -%}
        select {{ parse_column(input, column, 'id') }} as id from {{ input.rows }} as input_rows
    {%- else -%}
        select cast(null as string) as id where false
    {%- endif -%}
{%- endmacro %}

{#- The list is read where it is needed and never stored, since it names the users to erase. -#}
{% macro is_forgotten(user_id) -%}
    {%- if is_input_configured('forgotten_users') -%}
        exists (select 1 from ({{ select_input_ids(open_input('forgotten_users'), 'user_id') }}) as forgotten where forgotten.id = {{ user_id }})
    {%- else -%}
        false
    {%- endif -%}
{%- endmacro %}

{#- Returns a checksum of the list. Matching its ids takes a pass over the events, so that is done only when it has changed. -#}
{% macro validate_forgotten_users(events, batch, plan) %}
    {% set forgotten = '(' ~ select_input_ids(open_input('forgotten_users'), 'user_id') ~ ')' %}
    {% set checksum = query_scalar('select cast(' ~ sum_row_hashes(['id']) ~ ' as string) from ' ~ forgotten ~ ' as forgotten') %}
    {% set rows %}
        (
            {%- if checksum == plan.properties.get('forgotten_checksum') %}
            select id as user_id, true as user_is_known from {{ forgotten }} as forgotten
            {%- else %}
            select forgotten.id as user_id, known.user_id is not null as user_is_known
            from {{ forgotten }} as forgotten
            left join (
                select distinct user_id from {{ events }} as events
                {{ 'union select user_id from ' ~ get_state_table('user_ids') if batch.merges }}
            ) as known on forgotten.id = known.user_id
            {%- endif %}
        )
    {% endset %}
    {% do validate_ids('kindred_forgotten_users', rows, ['user']) %}
    {{ return(checksum) }}
{% endmacro %}

{#- A hook. `relation` has a row for each row of the model's input, with `<role>_id` and `<role>_is_known` for each id column. -#}
{% macro validate_side_input(relation, plan) %}
    {% set name = model.config.meta.inputs[0] %}
    {% set label, roles = 'kindred_' ~ name, get_input_rules()[name].required | map('replace', '_id', '') | list %}
    {% set row_count, stored_count = validate_ids(label, relation, roles), plan.properties.get('row_count', 0) %}
    {% set source = [get_config(name)['from'], get_config(name).where] %}
    {% if 2 * row_count < stored_count and source == plan.properties.source and not flags.FULL_REFRESH %}
        {% do raise_error(label ~ ' now has ' ~ row_count ~ ' rows, under half of the ' ~ stored_count ~ ' last read. If the input is right, run with --full-refresh.') %}
    {% endif %}
    {% do plan.properties.update(row_count=row_count, source=source) %}
{% endmacro %}

{#- A list that names nobody must not go unnoticed. Returns the row count. -#}
{% macro validate_ids(label, relation, roles) %}
    {% set query %}
        select
            count(*) as row_count
            {%- for role in roles %},
            count({{ role }}_id) as {{ role }}_id_count,
            count(distinct case when not {{ role }}_is_known then {{ role }}_id end) as {{ role }}_unmatched_count
            {%- endfor %}
        from {{ relation }} as listed
    {% endset %}
    {% set counts = run_query(query)[0] %}
    {% do log('Kindred: ' ~ counts.row_count ~ ' rows read from ' ~ label ~ '.', info=true) %}
    {% do exceptions.warn('Kindred: ' ~ label ~ ' has no rows, so it lists nothing.') if not counts.row_count %}
    {% for role in roles if counts.row_count %}
        {% set null_count, unmatched_count = counts.row_count - counts[role ~ '_id_count'], counts[role ~ '_unmatched_count'] %}
        {% do raise_error(label ~ ' has no ' ~ role ~ '_id in any of its ' ~ null_count ~ ' rows. Check that key.') if null_count == counts.row_count %}
        {% do log('Kindred: ' ~ null_count ~ ' rows of ' ~ label ~ ' are skipped: `' ~ role ~ '_id` is null.', info=true) if null_count %}
        {% do log('Kindred: ' ~ unmatched_count ~ ' ' ~ role ~ '_id values in ' ~ label ~ ' match no event.', info=true) if unmatched_count %}
    {% endfor %}
    {{ return(counts.row_count | int) }}
{% endmacro %}

{#- A hook. `relation` has `column_name`, `value` and `expected` for each value of the model's input that is invalid. -#}
{% macro reject_invalid_values(relation, plan) %}
    {% for column_name, value, expected in run_query('select column_name, value, expected from ' ~ relation ~ ' as invalid_values limit 1') %}
        {% do raise_error('kindred_' ~ model.config.meta.inputs[0] ~ '.' ~ column_name ~ ' has the value `' ~ (value or '')[:60] ~ '`. It must be ' ~ expected ~ '.') %}
    {% endfor %}
{% endmacro %}

{#- A hook of `catalog`. Many of these suggest that the two inputs spell ids differently. -#}
{% macro log_unlisted_items(relation, plan) %}
    {% set item_count = query_row_count(relation) %}
    {% do log('Kindred: ' ~ item_count ~ ' items are not in kindred_items.', info=true) if item_count %}
{% endmacro %}
