"""Runs the dbt projects with dbt itself."""
