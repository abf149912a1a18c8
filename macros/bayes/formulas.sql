{#-
    w(c,t), the weight of feature t for label c, is the sum of a label term, a feature term and a log ratio.
    The log ratio is zero unless the label has the feature, so only the pairs seen in training are stored.
    Arguments are SQL expressions: `pair_weight` is n(c,t), and `feature_weight` is n(t).
-#}

{#- `labels` is an alias with the columns weight, other_weight and vocabulary. -#}
{% macro bayes_label_term(labels, model=none) -%}
    {%- set smoothing = format_double(get_config('bayes').alpha) ~ ' * ' ~ labels ~ '.vocabulary' -%}
    {%- if (model or get_config('bayes').model) == 'standard' -%}
        (-ln({{ labels }}.weight + {{ smoothing }}))
    {%- else -%}
        ln({{ labels }}.other_weight + {{ smoothing }})
    {%- endif -%}
{%- endmacro %}

{% macro bayes_feature_term(feature_weight, model=none) -%}
    {%- set alpha = format_double(get_config('bayes').alpha) -%}
    {%- if (model or get_config('bayes').model) == 'standard' -%}
        ln({{ alpha }})
    {%- else -%}
        (-ln({{ feature_weight }} + {{ alpha }}))
    {%- endif -%}
{%- endmacro %}

{% macro bayes_log_ratio(pair_weight, feature_weight, model=none) -%}
    {%- set alpha = format_double(get_config('bayes').alpha) -%}
    {%- if (model or get_config('bayes').model) == 'standard' -%}
        ln(({{ pair_weight }} + {{ alpha }}) / {{ alpha }})
    {%- else -%}
        ln(({{ feature_weight }} + {{ alpha }}) / (greatest({{ feature_weight }} - {{ pair_weight }}, 0) + {{ alpha }}))
    {%- endif -%}
{%- endmacro %}

{#- What a label's scores are divided by. With a single feature, theta and every score are zero. -#}
{% macro bayes_score_divisor(labels) -%}
    {%- if get_config('bayes').normalize_theta and get_config('bayes').model == 'complement' -%}
        case when {{ labels }}.vocabulary > 1 then {{ labels }}.theta else 1 end
    {%- else -%}
        1
    {%- endif -%}
{%- endmacro %}

{#-
    How unevenly the labels use a feature: the standard deviation of its root shares, sqrt(n(c,t) / n(c)), over their
    smoothed mean. The first two arguments are the sums over labels of the root shares and of the shares.
-#}
{% macro bayes_selectivity(root_shares, shares, label_count, total_weight) -%}
    sqrt(greatest({{ shares }} * {{ label_count }} - {{ root_shares }} * {{ root_shares }}, 0))
        / ({{ root_shares }} + 2 * sqrt({{ label_count }} / nullif({{ total_weight }}, 0)))
{%- endmacro %}

{#- exact_sum() at half the cost: terms are rounded to multiples of 2^-42, whose sum is exact up to 2,048. -#}
{% macro fixed_point_sum(term) -%}
    sum(({{ term }} + 1536e0) - 1536e0)
{%- endmacro %}

{#- Term counts are integers, whose plain sum is exact. The values of kindred_features are not. -#}
{% macro sum_frequencies(frequency) -%}
    {{ exact_sum(frequency) if is_input_configured('features') else 'cast(sum(' ~ frequency ~ ') as bigint)' }}
{%- endmacro %}
