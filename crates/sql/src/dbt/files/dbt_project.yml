# Written by Vaultwright. To change it, change the model.
name: <project>
profile: <project>
require-dbt-version: ">=1.8.0"

on-run-end:
  - "{{ abandon_failed_load(results) }}"

models:
  <project>:
    +tags: [vault]
    load:
      +materialized: vault_step
    vault:
      +materialized: vault_table
