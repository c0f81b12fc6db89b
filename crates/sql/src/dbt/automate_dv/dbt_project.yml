# Written by Vaultwright. To change it, change the model.
name: <project>
profile: <project>
require-dbt-version: ">=1.8.0"

vars:
  hash: <hash>

models:
  <project>:
    staging:
      +materialized: view
    vault:
      +materialized: incremental
      # A rebuild would keep only what is staged, and lose the history.
      +full_refresh: false
