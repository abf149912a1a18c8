{#- On Spark, SELECT TRANSFORM pipes one line per key to kindred_udfs.spark_transform. -#}

{% macro spark__get_udf_unavailable_reason() %}
    {{ return(none if kindred.get_config('runtime').spark_python else "kindred_runtime.spark_python does not name the executors' Python") }}
{% endmacro %}

{#- The executors' code is not visible from here. It is installed at the package's revision. -#}
{% macro spark__query_kernel_version() %}
    {{ return('0.2.0') }}
{% endmacro %}

{#- Each task starts its own Python. -#}
{% macro spark__warm_up_kernels() %}
{% endmacro %}

{#- A kernel with a macro `run_<kernel>_in_blocks` runs as several tasks, and any other as one. -#}
{% macro spark__run_kernel(request) %}
    {% set block_macro = kindred.get('run_' ~ request.kernel ~ '_in_blocks') %}
    {{ return(block_macro(request) if block_macro else kindred.select_transform(request, 1)) }}
{% endmacro %}

{#-
    An input's first column is an int32 key, and a text column needs a unique key. With a `block_count` over 1,
    each input has `block_join`: a join that gives each `key` the numbers of the blocks that need it, as `block`.
-#}
{% macro select_transform(request, block_count) %}
    {% set input_columns = {} %}
    {% for name, input in request.inputs.items() %}
        {% do input_columns.update({name: input.columns.items() | list}) %}
    {% endfor %}
    {% set lines %}
        select transform(block, input, key, text, numbers)
        row format delimited fields terminated by '\t'
        using {{ quote_python_command(['kindred_udfs.spark_transform', tojson(dict(request, inputs=input_columns))]) }}
        as ({{ request.returns | map('first') | join(', ') }})
        row format delimited fields terminated by '\t'
        from (
            select /*+ repartition({{ block_count }}, route) */ *
            from (
                select *, {{ get_block_route(block_count) }} as route
                from (
                    {%- for name, input in request.inputs.items() %}
                    {{ select_transform_lines(name, input) }}
                    {{ 'union all' if not loop.last }}
                    {%- endfor %}
                )
            )
        )
    {% endset %}
    {{ return(explode_output_lines(lines, request.returns)) }}
{% endmacro %}

{#- Spark reads a line far more slowly than it splits one. So a line has a value of the first column, and a list for each other. -#}
{% macro explode_output_lines(lines, columns) %}
    {%- set (key, key_type), lists = columns[0], columns[1:] -%}
    (
        select {{ key }}{% for name, arrow_type in lists %}, cast({{ name }}[row_index] as {{ get_sql_type(arrow_type) }}) as {{ name }}{% endfor %}
        from (
            select cast({{ key }} as {{ get_sql_type(key_type) }}) as {{ key }}{% for name, _ in lists %}, split({{ name }}, ',') as {{ name }}{% endfor %}
            from ({{ lines }})
        )
        lateral view explode(sequence(0, size({{ lists[0][0] }}) - 1)) as row_index
    )
{% endmacro %}

{#- A literal that runs a Python module with its arguments. Spark passes the command to bash. -#}
{% macro quote_python_command(arguments) %}
    {% set words = [get_config('runtime').spark_python, '-m'] + arguments %}
    {{ return(quote_string("'" ~ words | map('replace', "'", "'\"'\"'") | join("' '") ~ "'")) }}
{% endmacro %}

{% macro select_transform_lines(name, input) %}
    {%- set key, numbers, texts = input.columns | first, [], [] -%}
    {%- for column, arrow_type in input.columns.items() if column != key -%}
        {%- do (texts if arrow_type == 'string' else numbers).append(column) -%}
    {%- endfor -%}
    select {{ 'block' if input.block_join else '0 as block' }}, '{{ name }}' as input, key, text, numbers
    from (
        select
            {{ key }} as key,
            {{ 'hex(max(' ~ texts[0] ~ '))' if texts else "''" }} as text,
            concat_ws(','{% for column in numbers %}, cast(collect_list({{ column }}) as array<string>){% else %}, ''{% endfor %}) as numbers
        from ({{ select_kernel_input(input) }})
        group by {{ key }}
    ) as packed
    {{ input.block_join or '' }}
{% endmacro %}

{#- Spark hashes rows to tasks, where blocks would collide. So each block is routed by a number that hashes to a task of its own. -#}
{% macro get_block_route(block_count) %}
    {% set query = 'select min(id) from range(' ~ 50 * block_count ~ ') group by pmod(hash(id), ' ~ block_count ~ ')' %}
    {% set routes = run_query(query).columns[0] | map('int') if block_count > 1 else [0] %}
    {{ return('cast(array(' ~ routes | join(', ') ~ ')[cast(block as int)] as bigint)') }}
{% endmacro %}

{% macro spark__fits_single_block() %}
    {% set like_count = 'select coalesce(sum(liked_count), 0) from ' ~ kindred.get_state_table('user_counts') %}
    {{ return(kindred.get_engine() == 'udf' and kindred.query_scalar(like_count) < kindred.get_config('runtime').spark_block_entries) }}
{% endmacro %}
