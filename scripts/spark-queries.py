"""Replaces a JSON list of queries with their rows from a local Spark: spark-queries.py DATA_SET FILE."""
import json
import sys
from pathlib import Path

from pyspark.sql import SparkSession

data, file = map(Path, sys.argv[1:])
spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
spark.sparkContext.setLogLevel("ERROR")
for table in data.iterdir():
    if table.is_dir() and not table.name.startswith("."):
        spark.read.parquet(str(table)).createOrReplaceTempView(table.name)


def exact(cell):
    """An integer goes as text, since a reader of JSON would round a large one."""
    return str(cell) if type(cell) is int else cell


answers = [[[exact(cell) for cell in row] for row in spark.sql(query).collect()] for query in json.loads(file.read_text())]
file.write_text(json.dumps(answers))
