//! Throwaway PostgreSQL and DuckDB databases for tests.
