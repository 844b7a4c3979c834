-- 50 new orders, 12 of them with no billing id.
INSERT INTO raw.orders
SELECT id, id % 20 + 1, CASE WHEN id > 112 THEN 'B-' || id END, 10.00, date '2026-03-11', now()
FROM generate_series(101, 150) AS id;
