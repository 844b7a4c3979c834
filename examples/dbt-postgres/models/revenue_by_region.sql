{{ config(materialized='table', schema='reporting') }}

select customers.region, sum(orders.amount) as revenue
from {{ ref('fct_orders') }} as orders
join {{ ref('dim_customers') }} as customers on customers.id = orders.customer_id
group by customers.region
