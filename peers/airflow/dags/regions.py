"""Two DAGs from one template, which read one source. The second task of `south` fails."""

from datetime import datetime

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG

for region, divisor in {"north": 1, "south": 0}.items():
    with DAG(region, schedule="@once", start_date=datetime(2025, 1, 1), tags=["regional"]) as dag:
        load = SQLExecuteQueryOperator(
            task_id="load",
            conn_id="warehouse",
            sql=f"insert into shop.{region} select id, amount from shop.orders",
        )
        total = SQLExecuteQueryOperator(
            task_id="total",
            conn_id="warehouse",
            sql=f"insert into shop.totals select sum(amount) / {divisor} as amount from shop.{region}",
        )
        load >> total
    globals()[region] = dag
