name: sales
store: lake
target: main
owner: data-sales
approval: manual
tables:
  - name: customers
    key: [id]
  - name: orders
    key: [order_id]
    checks:
      - { type: relationships, column: customer_id, to: customers, field: id }
      - { type: range, column: amount, min: 0 }
      - { type: row_count_change, maxDrop: 0.2 }
