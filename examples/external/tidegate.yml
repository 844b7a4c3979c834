name: delta_orders
description: Sample orders in a Delta table, which Tidegate never connects to
store: delta
target: lake
approval: auto
tables:
  - name: orders
    key: [id] # Tidegate cannot check this itself, so load.py must report on it
