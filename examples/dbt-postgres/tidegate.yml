name: shop
store: shop
target: finance
owner: data-finance
approval: manual
# A partial run builds only some tables. The others stay as they are.
missingTables: keep
tables:
  - name: dim_customers
    key: [id]
  - name: fct_orders
    # dbt adds to a copy of the live table.
    start: copy
    checks:
      - { type: relationships, column: customer_id, to: dim_customers, field: id }
      - { type: row_count_change, maxDrop: 0.2 }
  - name: customer_history
    start: copy
  - name: daily_revenue
  - name: revenue_by_region
