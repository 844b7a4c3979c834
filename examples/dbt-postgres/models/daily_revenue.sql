{{ config(materialized='view') }}

select ordered_on, count(*) as orders, sum(amount) as revenue
from {{ ref('fct_orders') }}
group by ordered_on
