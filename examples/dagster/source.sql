-- Sample orders, one of them with no amount. Run as a superuser, and change `etl` to your writer role.
CREATE SCHEMA raw;
CREATE TABLE raw.orders (id int, amount numeric);
INSERT INTO raw.orders VALUES (1, 10), (2, 20), (3, NULL);
GRANT USAGE ON SCHEMA raw TO etl;
GRANT SELECT, INSERT, UPDATE ON raw.orders TO etl;
