name: readings
description: Sample sensor readings, published in a small batch every few seconds.
store: warehouse
target: sensors
approval: auto
freshness: 5m
watermarks: { offset: number }
tables:
  - name: readings
    key: [position]
    load: append
    # Up to 1% of a batch may fail, and goes to sensors.readings_quarantine. More blocks the batch.
    quarantine: true
    checks:
      - { type: range, name: plausible, column: celsius, min: -60, max: 60, tolerance: 0.01 }
