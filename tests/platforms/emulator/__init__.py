"""Runs a warehouse's generated scripts with no warehouse.

The platform's parser checks each script, and the nearest engine at hand evaluates each query in
it. This package follows the script's control flow, and keeps the tables in DuckDB.
"""
