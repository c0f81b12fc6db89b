{# Written by Vaultwright. To change it, change the model. #}
-- depends_on: {{ ref('vault_create') }}
{% if passed('load_date') %}SET vaultwright.load_date = '{{ passed('load_date') }}';
{% endif %}{% if passed('load_id') %}SET vaultwright.load_id = '{{ passed('load_id') }}';
{% endif %}-- Shop: Start.
-- Written by Vaultwright. To change it, change the model.

SET client_encoding = 'UTF8';

BEGIN ISOLATION LEVEL REPEATABLE READ;
SET LOCAL TimeZone = 'UTC';
SET LOCAL DateStyle = 'ISO, YMD';
SET LOCAL extra_float_digits = 1;
SET LOCAL jit = off;
SET LOCAL default_statistics_target = 10;
LOCK TABLE {{ vault_schema() }}.dv_lock IN EXCLUSIVE MODE;
DO $$ BEGIN
  PERFORM set_config('work_mem', '64MB', true) WHERE current_setting('work_mem') = '4MB';
END $$;

-- Stop if the vault was built from another version of the model.
DO $check$ BEGIN
  IF NOT EXISTS (SELECT 1 FROM {{ vault_schema() }}.dv_lock v WHERE v.dv_model = '8ea1053fa986121b') THEN
    RAISE EXCEPTION '%', 'This script is for a vault at version 8ea1053fa986121b of the model, and {{ vault_schema() }}.dv_lock shows another. Use that version''s scripts, or migrate the vault (vaultwright diff).';
  END IF;
END $check$;

DO $check$ BEGIN
  IF EXISTS (SELECT 1 FROM {{ vault_schema() }}.load_log l WHERE l.target = '(unfinished)') THEN
    RAISE EXCEPTION '%', 'A load has started and not finished. If it is not running, run dbt run-operation abandon_load.';
  END IF;
END $check$;

DROP TABLE IF EXISTS {{ vault_schema() }}.dv_run;
DROP TABLE IF EXISTS {{ vault_schema() }}.dv_stage_crm_customers;
DROP TABLE IF EXISTS {{ vault_schema() }}.dv_stage_shop_products;
DROP TABLE IF EXISTS {{ vault_schema() }}.dv_stage_shop_orders;
DROP TABLE IF EXISTS {{ vault_schema() }}.dv_stage_shop_order_lines;

-- One number, date (in UTC) and id for the whole load.
CREATE TABLE {{ vault_schema() }}.dv_run AS
WITH so_far AS (
  SELECT
    COALESCE(MAX(l.load_no), 0) AS last_no,
    MAX(CASE WHEN l.backed_out_dts IS NULL THEN l.load_dts END) AS last_dts,
    (clock_timestamp() AT TIME ZONE 'UTC') AS clock,
    NULLIF(current_setting('vaultwright.load_date', true), '') AS passed
  FROM {{ vault_schema() }}.load_log l
)
SELECT
  b.last_no + 1 AS load_no,
  CASE
    WHEN b.passed IS NOT NULL THEN CAST(b.passed AS timestamptz) AT TIME ZONE 'UTC'
    WHEN b.clock <= b.last_dts THEN b.last_dts + INTERVAL '1 microsecond'
    ELSE b.clock
  END AS load_dts,
  COALESCE(NULLIF(current_setting('vaultwright.load_id', true), ''), CAST(b.last_no + 1 AS text)) AS load_id,
  b.last_dts
FROM so_far b;

DO $check$ BEGIN
  IF EXISTS (SELECT 1 FROM {{ vault_schema() }}.dv_run WHERE load_dts <= COALESCE(last_dts, CAST('1900-01-01 00:00:00' AS timestamp))) THEN
    RAISE EXCEPTION '%', 'The load date that was passed in must be later than the last load''s.';
  END IF;
END $check$;

INSERT INTO {{ vault_schema() }}.load_log (load_no, load_dts, load_id, target, rows_added, rows_set_aside)
SELECT
  r.load_no,
  r.load_dts,
  r.load_id,
  '(load)' AS target,
  0 AS rows_added,
  0 AS rows_set_aside
FROM {{ vault_schema() }}.dv_run r;

-- Until this row is removed, the load does not count.
INSERT INTO {{ vault_schema() }}.load_log (load_no, load_dts, load_id, target, rows_added, rows_set_aside)
SELECT
  r.load_no,
  r.load_dts,
  r.load_id,
  '(unfinished)' AS target,
  0 AS rows_added,
  0 AS rows_set_aside
FROM {{ vault_schema() }}.dv_run r;

-- Note which run of dbt this load belongs to.
INSERT INTO {{ vault_schema() }}.load_log (load_no, load_dts, load_id, target, rows_added, rows_set_aside)
SELECT
  r.load_no,
  r.load_dts,
  r.load_id,
  '(dbt {{ invocation_id }})' AS target,
  0 AS rows_added,
  0 AS rows_set_aside
FROM {{ vault_schema() }}.dv_run r;

COMMIT;
