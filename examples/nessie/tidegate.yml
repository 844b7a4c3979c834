name: sales
store: nessie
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
