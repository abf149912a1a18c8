{#- Text into terms. The patterns mean the same to DuckDB's RE2 and to Spark's Java, and never backtrack far. -#}

{#- Chinese characters and kana, for use inside [...]. These scripts put no spaces between words. -#}
{% macro get_unspaced_letters() %}
    {{ return(
        '\\x{3005}-\\x{3007}\\x{3041}-\\x{3096}\\x{309D}-\\x{309F}\\x{30A1}-\\x{30FA}\\x{30FC}-\\x{30FF}\\x{31F0}-\\x{31FF}'
        ~ '\\x{3400}-\\x{4DBF}\\x{4E00}-\\x{9FFF}\\x{F900}-\\x{FAFF}\\x{FF66}-\\x{FF9F}\\x{20000}-\\x{3FFFF}'
    ) }}
{% endmacro %}

{#- The text in lower case, with spaces for all but letters, digits and their combining marks. -#}
{% macro extract_words(text) -%}
    {%- set letters = '\\p{L}\\p{N}' ~ get_unspaced_letters() -%}
    {#- The targets lower İ and a final Σ differently, and STRASSE should match Straße. -#}
    {%- set folded = "replace(replace(lower(replace(" ~ text ~ ", 'İ', 'i')), 'ς', 'σ'), 'ß', 'ss')" -%}
    case
        when {{ is_ascii(text) }} then {{ regexp_replace_all('lower(' ~ text ~ ')', '[^a-z0-9 ]+', ' ') }}
        else {{ regexp_replace_all(folded, '[^' ~ letters ~ '\\p{M} ][^' ~ letters ~ ' ]*', ' ') }}
    end
{%- endmacro %}

{#- Space-separated terms: the words, in which a run of unspaced letters gives each letter and each adjacent pair. -#}
{% macro split_unspaced_scripts(words) -%}
    {%- set letter = '[' ~ get_unspaced_letters() ~ ']' -%}
    {#- Matches cannot overlap, so every second pair comes from the runs without their first letter. -#}
    {%- set shifted = regexp_replace_all(words, letter ~ '(' ~ letter ~ '*)', ' \\1') -%}
    case
        when {{ is_ascii(words) }} then {{ words }}
        when not {{ regexp_like(words, letter) }} then {{ words }}
        else concat_ws(
            ' ',
            {{ regexp_replace_all(words, '(' ~ letter ~ ')', ' \\1 ') }},
            {{ join_array(regexp_extract_all("concat_ws(' ', " ~ words ~ ', ' ~ shifted ~ ')', letter ~ letter), ' ') }}
        )
    end
{%- endmacro %}

{#-
    `terms`, followed by each of `words` with the next, joined by a middle dot. Unspaced letters have their own pairs,
    and separate the words around them.
-#}
{% macro append_word_pairs(terms, words) -%}
    {%- set separated = regexp_replace_all(words, '[' ~ get_unspaced_letters() ~ ']+', ' | ') -%}
    {%- set spaced = regexp_replace_all("concat('| ', " ~ separated ~ ')', '  +', ' ') -%}
    {%- set shifted = regexp_replace_all(spaced, '\\| [^ |]+', '|') -%}
    {%- set pairs = regexp_extract_all('concat(' ~ spaced ~ ", ' ', " ~ shifted ~ ')', ' ([^ |]+ [^ |]+)', group=1) -%}
    concat_ws(' ', {{ terms }}, replace(replace({{ join_array(pairs, ',') }}, ' ', '·'), ',', ' '))
{%- endmacro %}
