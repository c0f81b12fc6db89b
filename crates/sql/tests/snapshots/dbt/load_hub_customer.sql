{# Written by Vaultwright. To change it, change the model. #}
-- depends_on: {{ ref('stage_crm_customers') }}
-- depends_on: {{ ref('stage_shop_orders') }}
-- Shop: Load hub_customer.
-- Written by Vaultwright. To change it, change the model.

SET client_encoding = 'UTF8';

BEGIN ISOLATION LEVEL REPEATABLE READ;
SET LOCAL TimeZone = 'UTC';
SET LOCAL DateStyle = 'ISO, YMD';
SET LOCAL extra_float_digits = 1;
SET LOCAL jit = off;
SET LOCAL default_statistics_target = 10;
DO $$ BEGIN
  PERFORM set_config('work_mem', '64MB', true) WHERE current_setting('work_mem') = '4MB';
END $$;

-- A step runs only within its own load.
DO $check$ BEGIN
  IF NOT EXISTS (SELECT 1 FROM {{ vault_schema() }}.load_log l WHERE l.target = '(dbt {{ invocation_id }})') THEN
    RAISE EXCEPTION '%', 'This run has no open load. The vault loads as a whole: dbt build --select tag:vault';
  END IF;
END $check$;

-- Find the keys that are new.
CREATE TEMP TABLE dv_new_hub_customer ON COMMIT DROP AS
WITH candidates AS (
  SELECT
    b.dv_key_customer AS dv_key,
    NULLIF(trim(b.customer_no), '') AS customer_no,
    'crm.customers' AS dv_source,
    1 AS dv_feed,
    1 AS dv_is_own
  FROM {{ vault_schema() }}.dv_stage_crm_customers b
  WHERE NOT EXISTS (SELECT 1 FROM {{ vault_schema() }}.hub_customer t WHERE t.hk_customer = b.dv_key_customer)
  UNION ALL
  SELECT
    b.dv_key_customer AS dv_key,
    NULLIF(trim(b.customer_no), '') AS customer_no,
    'shop.orders' AS dv_source,
    2 AS dv_feed,
    0 AS dv_is_own
  FROM {{ vault_schema() }}.dv_stage_shop_orders b
  WHERE NOT EXISTS (SELECT 1 FROM {{ vault_schema() }}.hub_customer t WHERE t.hk_customer = b.dv_key_customer)
),
new_keys AS (
  SELECT DISTINCT ON (dv_key) dv_key, customer_no, dv_source, dv_feed, dv_is_own
  FROM candidates
  ORDER BY dv_key ASC, dv_feed ASC
),
spellings AS (
  SELECT DISTINCT ON (dv_key) dv_key, customer_no, dv_source, dv_feed, dv_is_own
  FROM candidates
  ORDER BY dv_key ASC, customer_no COLLATE "C" ASC
)
SELECT b.dv_key, s.customer_no, b.dv_source, b.dv_feed, b.dv_is_own
FROM new_keys b
JOIN spellings s ON s.dv_key = b.dv_key;

-- Remember the keys that only a link has named, until the hub's own feed delivers them.
WITH added AS (
  WITH own_keys AS (
    SELECT b.dv_key_customer AS dv_key
    FROM {{ vault_schema() }}.dv_stage_crm_customers b
  )
  SELECT
    b.dv_key,
    FALSE AS dv_delivered,
    (SELECT load_dts FROM {{ vault_schema() }}.dv_run) AS load_dts
  FROM dv_new_hub_customer b
  WHERE b.dv_is_own = 0
  UNION ALL
  SELECT
    e.dv_key,
    TRUE AS dv_delivered,
    (SELECT load_dts FROM {{ vault_schema() }}.dv_run) AS load_dts
  FROM {{ vault_schema() }}.dv_early_hub_customer e
  WHERE NOT EXISTS (
      SELECT 1
      FROM {{ vault_schema() }}.dv_early_hub_customer d
      WHERE d.dv_key = e.dv_key AND d.dv_delivered = TRUE
    )
    AND EXISTS (SELECT 1 FROM own_keys b WHERE b.dv_key = e.dv_key)
),
inserted AS (
  INSERT INTO {{ vault_schema() }}.dv_early_hub_customer (dv_key, dv_delivered, load_dts)
  SELECT * FROM added
)
INSERT INTO {{ vault_schema() }}.load_log (load_no, load_dts, load_id, target, rows_added, rows_set_aside)
SELECT
  r.load_no,
  r.load_dts,
  r.load_id,
  'dv_early_hub_customer' AS target,
  (SELECT COUNT(*) FROM added) AS rows_added,
  0 AS rows_set_aside
FROM {{ vault_schema() }}.dv_run r;

-- Add each new key once.
WITH added AS (
  SELECT
    b.dv_key AS hk_customer,
    b.customer_no,
    (SELECT load_dts FROM {{ vault_schema() }}.dv_run) AS load_dts,
    b.dv_source AS record_source
  FROM dv_new_hub_customer b
),
inserted AS (
  INSERT INTO {{ vault_schema() }}.hub_customer (hk_customer, customer_no, load_dts, record_source)
  SELECT * FROM added
)
INSERT INTO {{ vault_schema() }}.load_log (load_no, load_dts, load_id, target, rows_added, rows_set_aside)
SELECT
  r.load_no,
  r.load_dts,
  r.load_id,
  'hub_customer' AS target,
  (SELECT COUNT(*) FROM added) AS rows_added,
  0 AS rows_set_aside
FROM {{ vault_schema() }}.dv_run r;

COMMIT;
