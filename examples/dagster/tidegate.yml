name: orders
description: Sample orders, loaded past a watermark.
store: warehouse
target: shop
owner: data-sales
tier: 1
tags: [sales]
approval: manual
watermarks: { last_id: number }
tables:
  - name: orders
    key: [id]
    load: upsert
    checks:
      - { type: not_null, column: amount }
