{{ config(materialized='incremental', unique_key='order_id') }}

select id as order_id, customer_id, billing_id, amount, ordered_on, loaded_at
from {{ source('raw', 'orders') }}
{% if is_incremental() %}
-- The table is empty, not absent, after its first publish is rolled back.
where loaded_at > (select coalesce(max(loaded_at), '-infinity') from {{ this }})
{% endif %}
