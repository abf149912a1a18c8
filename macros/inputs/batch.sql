{#-
    What a run reads of an input with history. `stored` is the batch that the table committed last, if any.

    merges       stored rows are kept and added to; otherwise the table mirrors the input
    is_resumed   the run continues from the stored position, and does not read the whole input
    lower_bound  the lowest loaded_at to read, as text; none for all
-#}
{% macro choose_batch(input_config, stored, parse_options, pending=none) %}
    {% set discards = is_running() and flags.FULL_REFRESH and get_config('runtime').discard_history %}
    {#- An interrupted discard has already dropped some state, so it is completed. -#}
    {% set discards = discards or (pending and pending.discards_history and pending.id != (stored or {}).get('id')) or false %}
    {% set merges = true if stored and stored.keeps_history and not discards else false %}
    {#- A time_format can settle dates that are ambiguous now, unless stored rows were read by an inferred one. -#}
    {% set may_add_time_format = merges and 'date_order' not in stored.get('input_state', {}).get('parse_options', {}) %}
    {% do validate_parse_options(input_config.label, stored.parse_options, parse_options, may_add_time_format) if merges %}

    {% set location = render_input_location(input_config) if input_config else none %}
    {% set is_resumed = merges and stored.location == location and not flags.FULL_REFRESH and stored.parse_options == parse_options %}
    {% set has_loaded_at = input_config and 'loaded_at' in input_config.columns or false %}
    {% set input = open_input(
        input_config, stored.get('input_state') if stored and not discards else none, is_resumed and has_loaded_at, scope=stored if is_resumed else none
    ) %}
    {% set watermark_type = stored.watermark_type if merges and input.type_categories.loaded_at == 'text'
        else get_watermark_type(input) if has_loaded_at else 'text' %}
    {% if merges and watermark_type != stored.watermark_type %}
        {% do raise_reread_error(input_config.label, 'loaded_at', 'a ' ~ stored.watermark_type, 'a ' ~ watermark_type) %}
    {% endif %}
    {#- Each new or changed file is read whole, so no loaded_at value can hide one of its rows. -#}
    {{ return({
        'input': input, 'location': location, 'parse_options': parse_options, 'keeps_history': has_loaded_at,
        'discards_history': discards, 'merges': merges, 'is_resumed': is_resumed, 'watermark_type': watermark_type,
        'watermark': stored.watermark if is_resumed else none,
        'time_unit': stored.get('time_unit') if is_resumed else none,
        'lower_bound': stored.lower_bound if is_resumed and not input.file_count else none,
    }) }}
{% endmacro %}

{#- Stored rows cannot be parsed again. The columns that only add detail to an event may be added, with --full-refresh. -#}
{% macro validate_parse_options(label, stored, current, may_add_time_format) %}
    {% if current is not mapping %}
        {% do raise_reread_error(label, '`where` or a column key', stored, current) if stored != current %}
        {{ return(none) }}
    {% endif %}
    {% for key, value in current.items() if stored[key] != value and not (key == 'time_format' and may_add_time_format and stored[key] is none) %}
        {% set added = value | reject('in', stored.columns) | list if key == 'columns' else [] %}
        {% if not added or added | reject('in', get_event_detail_columns()) | list or dict(value, **stored.columns) != value %}
            {% do raise_reread_error(label, key, stored[key], value) %}
        {% elif not flags.FULL_REFRESH %}
            {% do raise_error(label ~ ' now names ' ~ added | join(' and ') ~ '. Run once with --full-refresh, which keeps the history and fills that in from the input.') %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{% macro raise_reread_error(label, key, stored, current) %}
    {% do raise_error(
        label ~ ' changed its ' ~ key ~ ' from `' ~ stored ~ '` to `' ~ current ~ '`, which cannot be applied to stored history. '
        ~ 'Change it back, or drop that history: run once with --full-refresh and kindred_runtime: {discard_history: true}.'
    ) %}
{% endmacro %}

{#-
    For a hook, before the rows are read, so that a row that commits in between is read again and not missed.
    Records in `plan` the position after `batch`. `relation` has the parsed loaded_at of its usable rows.
-#}
{% macro advance_watermark(input_name, batch, relation, plan) %}
    {% set position = {'input_state': batch.input.state, 'file_count': batch.input.file_count, 'watermark': none, 'lower_bound': none} %}
    {% for key in ['location', 'parse_options', 'keeps_history', 'discards_history', 'watermark_type'] %}
        {% do position.update({key: batch[key]}) %}
    {% endfor %}
    {% if batch.keeps_history %}
        {% set time_unit = batch.time_unit or query_time_unit(relation, batch.watermark_type) %}
        {% set watermark = query_watermark(relation, batch, time_unit) %}
        {% do position.update(time_unit=time_unit, watermark=watermark) %}
        {% do position.update(lower_bound=subtract_lookback(watermark, batch.watermark_type, time_unit, batch.input.config.lookback_hours)) if watermark %}
        {% do plan.input_versions.update({input_name: get_input_version(input_name, position)}) %}
        {% do plan.properties.update(watermark=watermark) %}
    {% endif %}
    {% do position.update(id=invocation_id[:8] if batch.discards_history else none) %}
    {% do plan.properties.update(batch=position) %}
{% endmacro %}
