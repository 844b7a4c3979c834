name: billing
store: warehouse
target: finance
owner: data-finance
tables:
  - name: fct_orders
    key: [order_id]
    checks:
      - { type: range, column: price, min: 0 }
      - { type: row_count_change, maxDrop: 0.2 }
