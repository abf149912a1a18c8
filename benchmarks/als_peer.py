"""MLlib's implicit ALS, with 20 items per user: `als_peer.py EVENTS RECOMMENDATIONS`, with Parquet files."""

import sys

from pyspark.ml.recommendation import ALS
from pyspark.sql import SparkSession


def start_session() -> SparkSession:
    settings = {"driver.memory": "4g", "sql.shuffle.partitions": "8", "ui.enabled": "false", "driver.host": "127.0.0.1"}
    return SparkSession.builder.config(map={f"spark.{key}": value for key, value in settings.items()}).getOrCreate()


def main(events: str, recommendations: str) -> None:
    counts = start_session().read.parquet(events).groupBy("user_id", "item_id").count()
    als = ALS(rank=64, maxIter=10, implicitPrefs=True, userCol="user_id", itemCol="item_id", ratingCol="count")
    lists = als.fit(counts).recommendForAllUsers(20)
    lists.selectExpr("user_id", "inline(recommendations)").write.parquet(recommendations)


if __name__ == "__main__":
    main(*sys.argv[1:])
