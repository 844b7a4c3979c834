select * from {{ ref('orders') }} where discount > amount
