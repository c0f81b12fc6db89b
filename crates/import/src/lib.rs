//! Definitions to sources, and sources to a suggested vault.
