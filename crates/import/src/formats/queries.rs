//! For each platform, the query whose result is an export that can be imported.

pub const EXPORT_QUERIES: [(&str, &str); 10] = [
    ("PostgreSQL", include_str!("queries/postgres.sql")),
    ("SQL Server", include_str!("queries/sqlserver.sql")),
    ("MySQL", include_str!("queries/mysql.sql")),
    ("Oracle", include_str!("queries/oracle.sql")),
    ("SQLite", include_str!("queries/sqlite.sql")),
    ("DuckDB", include_str!("queries/duckdb.sql")),
    ("Db2", include_str!("queries/db2.sql")),
    ("Snowflake", include_str!("queries/snowflake.sql")),
    ("BigQuery", include_str!("queries/bigquery.sql")),
    ("Databricks", include_str!("queries/databricks.sql")),
];
