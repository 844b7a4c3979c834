import type { Files } from "../support/dbt";

/** What the comparison changes from step to step. */
export type Shop = {
  /** Who may read what has `grants`. */
  readers: string[];
  /** Is granted by hooks alone. */
  reporter: string;
  /** Shows in descriptions, in a view's code and in a table's code. */
  edition: number;
  /** Further models by name, each with its materialization. Null once it is removed. */
  extras: Record<string, string | null>;
};

export const SOURCES = `
  CREATE SCHEMA raw;
  CREATE TABLE raw.log (model text);
  CREATE TABLE raw.customers AS
  SELECT id, 'basic' AS plan, 1 + id % 2 AS region_id, timestamp '2026-01-01' AS updated_at FROM generate_series(1, 6) id;
  CREATE TABLE raw.orders AS SELECT id, 1 + id % 6 AS customer_id, 10 + id AS amount FROM generate_series(1, 30) id`;

export const newRows = (orders: number, customer: number): string => `
  INSERT INTO raw.orders SELECT last + n, 1 + n % 6, n FROM (SELECT max(id) AS last FROM raw.orders) o, generate_series(1, ${orders}) n;
  UPDATE raw.orders SET amount = amount + 1 WHERE id = 1;
  UPDATE raw.customers SET plan = plan || '+', updated_at = updated_at + interval '1 day' WHERE id = ${customer}`;

/** Selectors with which plain dbt can build, as long as it has dropped none of its views. */
export const SELECTORS = [
  "stg_orders+",
  "orders",
  "orders revenue",
  "customers+",
  "customer_history",
  "regions+",
  "+revenue",
];

const model = (config: string, sql: string): string => `{{ config(${config}) }}\n${sql}\n`;

/** A project with one of most things that real ones have. */
export function shopFiles({ readers, reporter, edition, extras }: Shop): Files {
  const described = (name: string, column: string, data_tests: unknown[] = []) => ({
    name,
    description: `${name}, edition ${edition}`,
    columns: [{ name: column, description: `It's ${column}, edition ${edition}`, data_tests }],
  });
  // Plain dbt cannot see the grants on a materialized view, and so never revokes one.
  const as = (kind: string): string =>
    `materialized='${kind}'${kind === "materialized_view" ? `, grants={'select': ['${reporter}']}` : ""}`;
  return {
    "dbt_project.yml": {
      name: "shop",
      profile: "billing",
      "on-run-end": [
        `{% for schema in schemas %}grant usage on schema {{ schema }} to public;{% endfor %} select 1`,
      ],
      models: {
        "+persist_docs": { relation: true, columns: true },
        shop: {
          staging: { "+schema": "staging" },
          marts: { "+schema": "marts", "+grants": { select: readers } },
        },
      },
      seeds: { "+schema": "staging" },
    },
    "macros/schemas.sql":
      "{% macro generate_schema_name(custom, node) %}{{ custom or target.schema }}{% endmacro %}",
    "dbt_packages/calendar/dbt_project.yml": { name: "calendar" },
    "dbt_packages/calendar/models/days.sql": "select generate_series(1, {{ var('days', 3) }}) as day",
    "seeds/regions.csv": `id,name\n1,north\n2,south ${edition}\n`,
    "snapshots/customer_history.sql": `{% snapshot customer_history %}
      ${model("target_schema='history', unique_key='id', strategy='timestamp', updated_at='updated_at'", "select * from {{ source('raw', 'customers') }}")}
      {% endsnapshot %}`,
    "models/staging/stg_orders.sql": "select * from {{ source('raw', 'orders') }}",
    "models/staging/paid.sql": model(
      "materialized='ephemeral'",
      "select * from {{ ref('stg_orders') }} where amount > 0",
    ),
    "models/marts/orders.sql": model(
      "materialized='incremental', unique_key='id', alias='fct_orders'",
      "select * from {{ ref('paid') }} {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
    ),
    "models/marts/big_orders.sql": `select * from {{ ref('orders') }} where amount > ${edition}`,
    "models/marts/order_count.sql": model(
      as("materialized_view"),
      "select count(*) as n from {{ ref('orders') }}",
    ),
    "models/marts/revenue.sql": model(
      `materialized='table', alias='Revenue', post_hook='delete from marts."Revenue" where customer_id = 6'`,
      `select customer_id, sum(amount) as total, 0 as edition_${edition} from {{ ref('big_orders') }} group by 1`,
    ),
    "models/customers_v1.sql": model(
      `materialized='table', post_hook='grant select on {{ this }} to ${reporter}'`,
      "select c.id, c.plan, r.name from {{ source('raw', 'customers') }} c join {{ source('lookup', 'regions') }} r on r.id = c.region_id\n-- {{ ref('regions') }}",
    ),
    "models/customers_v2.sql": "select id, plan from {{ ref('customers', v=1) }}",
    ...Object.fromEntries(
      Object.entries(extras).map(([name, kind]) => [
        `models/marts/${name}.sql`,
        kind &&
          model(
            `${as(kind)}, pre_hook="insert into raw.log values ('{{ this.schema }}.{{ this.name }}')"`,
            "select id, amount from {{ ref('orders') }}",
          ),
      ]),
    ),
    "models/schema.yml": {
      sources: [
        {
          name: "raw",
          tables: [
            { name: "orders" },
            {
              name: "customers",
              config: {
                loaded_at_field: "updated_at",
                freshness: { error_after: { count: 99_999, period: "day" } },
              },
            },
          ],
        },
        { name: "lookup", schema: "staging", tables: [{ name: "regions" }] },
      ],
      models: [
        described("orders", "id", ["unique", { not_null: { config: { store_failures: true } } }]),
        described("big_orders", "amount"),
        described("revenue", "total", ["not_null"]),
        { name: "customers", latest_version: 2, versions: [{ v: 1 }, { v: 2 }] },
      ],
      unit_tests: [
        {
          name: "revenue_adds_up",
          model: "revenue",
          given: [{ input: "ref('big_orders')", rows: [1, 2].map((amount) => ({ customer_id: 1, amount })) }],
          expect: { rows: [{ customer_id: 1, total: 3 }] },
        },
      ],
    },
  };
}
