{#- Rounding noise must not decide a rank. udfs/kindred_udfs/top_k/formulas.py does the same operations. -#}

{#-
    A sum of doubles that does not depend on their order. Adding and taking away a large constant rounds a term
    to a multiple of 2^-20, and its remainder to one of 2^-58. On those grids, addition is exact.
-#}
{% macro exact_sum(term) -%}
    {%- set coarse = '((' ~ term ~ ' + 6442450944e0) - 6442450944e0)' -%}
    (sum({{ coarse }}) + sum((({{ term }} - {{ coarse }}) + 234375e-7) - 234375e-7))
{%- endmacro %}

{#- Twelve decimals, so that 1/3 + 1/6 ties with 1/2. A larger number has no more than that to lose. -#}
{% macro round_score(value) -%}
    case when abs({{ value }}) < 4096 then floor(({{ value }}) * 1e12 + 5e-1) / 1e12 else {{ value }} end
{%- endmacro %}
