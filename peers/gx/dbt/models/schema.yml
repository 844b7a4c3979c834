version: 2
models:
  - name: customers
    columns:
      - name: id
        data_tests:
          - unique: { name: customer_once }
  - name: orders
    columns:
      - name: id
        data_tests:
          - unique: { name: order_once }
      - name: line
        data_tests:
          - not_null: { name: has_line }
      - name: billing_id
        data_tests:
          - not_null: { name: has_billing_id }
          - not_null: { name: paid_has_billing_id, config: { where: "status = 'paid'" } }
          - unique: { name: billed_once }
      - name: email
        data_tests:
          - not_null: { name: has_email, config: { severity: warn } }
      - name: status
        data_tests:
          - accepted_values: { name: known_status, arguments: { values: [paid, open] } }
          - accepted_values: { name: any_status, arguments: { values: [paid, open, lost, PAID] } }
      - name: amount
        data_tests:
          - accepted_values:
              name: unpaid_amounts
              arguments: { values: [-5, 0], quote: false }
              config: { where: "status = 'lost'" }
      - name: customer_id
        data_tests:
          - relationships: { name: known_customer, arguments: { to: "ref('customers')", field: id } }
