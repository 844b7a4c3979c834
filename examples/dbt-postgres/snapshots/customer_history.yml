snapshots:
  - name: customer_history
    relation: source('raw', 'customers')
    # No `target_schema`: dbt would write there directly, past the branch.
    config:
      unique_key: id
      strategy: check
      check_cols: [plan]
