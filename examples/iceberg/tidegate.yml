name: orders
store: lake
target: finance
owner: data-finance
approval: manual
tables:
  - name: orders
    key: [order_id]
    checks:
      - { type: not_null, column: billing_id }
      - { type: range, column: amount, min: 0 }
      - { type: row_count_change, maxDrop: 0.2 }
