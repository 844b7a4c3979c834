-- 200 orders with known faults. No two kinds of fault have the same count, and NULLs stand beside each.
CREATE TABLE customers AS SELECT n AS id FROM generate_series(1, 20) AS n;

CREATE TABLE orders AS
SELECT
  -- 1 stands four times and 2 three times: 2 repeated values, 5 surplus rows, 7 rows involved.
  CASE WHEN n BETWEEN 191 AND 193 THEN 1 WHEN n IN (194, 195) THEN 2 WHEN n < 199 THEN n END AS id,
  n AS line,
  CASE WHEN n <= 6 THEN 98 + n % 2 WHEN n > 9 THEN 1 + n % 20 END AS customer_id,
  CASE WHEN n > 12 THEN 'B-' || n END AS billing_id,
  CASE WHEN n <= 8 THEN 'lost' WHEN n = 9 THEN 'PAID' WHEN n <= 100 THEN 'paid' WHEN n <= 190 THEN 'open' END AS status,
  CASE WHEN n <= 4 THEN -5 WHEN n <= 14 THEN 0 WHEN n <= 180 THEN n * 2.5 END::numeric(10, 2) AS amount,
  CASE WHEN n <= 170 THEN 1 END::numeric(10, 2) AS discount,
  CASE WHEN n <= 11 THEN 'nobody' WHEN n <= 100 THEN 'user' || n || '@example.com' END AS email,
  DATE '2026-01-01' + n AS ordered_on
FROM generate_series(1, 200) AS n;
