{#
  dbt would build a model with `schema: reporting` in `<branch>_reporting`, which is outside the
  branch and would never be audited or published. Under Tidegate, everything stays in the branch.
#}
{% macro generate_schema_name(custom_schema_name, node) -%}
  {%- if env_var('TIDEGATE_BRANCH', '') -%}
    {{ target.schema }}
  {%- else -%}
    {{ default__generate_schema_name(custom_schema_name, node) }}
  {%- endif -%}
{%- endmacro %}
