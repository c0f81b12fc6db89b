"""Each engine is imported only when asked for, since some take long to start."""

from importlib import import_module

from .engine import Engine

CLASSES = {
    "sqlserver": "SqlServer",
    "snowflake": "Snowflake",
    "bigquery": "BigQuery",
    "databricks": "Databricks",
}


def start(target: str) -> Engine:
    engine: Engine = getattr(import_module(f"emulator.{target}"), CLASSES[target])()
    return engine
