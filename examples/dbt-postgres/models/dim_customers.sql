{{ config(materialized='table') }}

select id, name, region, plan
from {{ source('raw', 'customers') }}
