"""Builds two tables from a CSV file, and then fails to build a third."""

from pathlib import Path

from pyspark.sql import SparkSession

orders = Path("orders.csv").resolve()
orders.write_text("id,region,amount\n1,north,10\n2,south,20\n3,north,5\n")

spark = SparkSession.builder.appName("revenue").getOrCreate()
spark.read.csv(str(orders), header=True, schema="id int, region string, amount int").write.saveAsTable(
    "orders"
)
spark.sql("select region, sum(amount) as revenue from orders group by region").write.saveAsTable("revenue")
try:
    spark.sql(
        "select string(raise_error(concat('No rate for ', region))) as rate from revenue"
    ).write.saveAsTable("rates")
except Exception as error:
    if "No rate for" not in str(error):
        raise
spark.stop()
