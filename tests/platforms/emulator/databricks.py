"""Apache Spark parses each script and evaluates each query. Delta Lake is not part of it."""

import os
import tempfile
import warnings
from collections.abc import Callable
from functools import cache

import pyarrow as pa
import sqlglot
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from . import flow, subqueries
from .engine import BACKSLASHED, Engine, Tables
from .store import TIME_ZONE
from .text import ScriptError, Text

# Tables here have a few rows, so all that prepares for many is turned off.
SETTINGS = {
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xss16m",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.ansi.enabled": "true",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.scripting.enabled": "true",
    "spark.sql.session.timeZone": TIME_ZONE,
    "spark.sql.shuffle.partitions": "1",
    "spark.shuffle.compress": "false",
}


@cache
def review(statement: str) -> None:
    if statement.startswith(("UPDATE", "DELETE")):
        subqueries.refuse(subqueries.of_delta(sqlglot.parse_one(statement, read="databricks")))


class Databricks(Engine):
    quoted = rf"{BACKSLASHED}|`(?:[^`]|``)*`"
    types = {"TIMESTAMP_NTZ": "TIMESTAMP", "TIMESTAMP": "TIMESTAMPTZ"}

    def __init__(self) -> None:
        super().__init__()
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        self.folder = tempfile.TemporaryDirectory()
        builder = SparkSession.Builder().master("local[1]")
        self.spark = builder.config(
            map={**SETTINGS, "spark.sql.warehouse.dir": self.folder.name}
        ).getOrCreate()
        self.parsed = cache(self.spark._jsparkSession.sessionState().sqlParser().parsePlan)

    def parse(self, script: Text) -> None:
        parser = flow.Parser(script)
        while not parser.take(r"\Z"):
            start = parser.at
            parser.statement()
            # SIGNAL and RESIGNAL are Databricks' own.
            signal = r"RESIGNAL|SIGNAL SQLSTATE '_*' SET MESSAGE_TEXT ="
            whole = script.part(start, parser.at - 1)
            self.parsed(whole.replace(signal, lambda _: "SELECT 'signal'"))

    def analyse(self, bind: Callable[[], tuple[str, Tables]]) -> None:
        review(bind()[0])

    def evaluate(self, query: str, tables: Tables) -> pa.Table:
        for name, rows in self.unseen(tables).items():
            schema = from_arrow_schema(rows.schema, prefer_timestamp_ntz=True)
            self.spark.createDataFrame(rows, schema).createOrReplaceTempView(name)
        try:
            result = self.spark.sql(query)
            return result.toArrow()
        except PySparkException as error:
            raise ScriptError(f"{error}\nin: {query}") from error
