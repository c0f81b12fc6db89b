-- Shop: works out the PITs, bridges and stored marts anew. No load needs this.
-- Written by Vaultwright. To change it, change the model.

SET client_encoding = 'UTF8';

BEGIN ISOLATION LEVEL REPEATABLE READ;
SET LOCAL TimeZone = 'UTC';
SET LOCAL DateStyle = 'ISO, YMD';
SET LOCAL extra_float_digits = 1;
SET LOCAL jit = off;
SET LOCAL default_statistics_target = 10;
LOCK TABLE vault.dv_lock IN EXCLUSIVE MODE;
DO $$ BEGIN
  PERFORM set_config('work_mem', '64MB', true) WHERE current_setting('work_mem') = '4MB';
END $$;

-- Stop if the vault was built from another version of the model.
DO $check$ BEGIN
  IF NOT EXISTS (SELECT 1 FROM vault.dv_lock v WHERE v.dv_model = '269c880e901452c5') THEN
    RAISE EXCEPTION '%', 'This script is for a vault at version 269c880e901452c5 of the model, and vault.dv_lock shows another. Use that version''s scripts, or migrate the vault (vaultwright diff).';
  END IF;
END $check$;

DO $check$ BEGIN
  IF EXISTS (SELECT 1 FROM vault.load_log l WHERE l.target = '(unfinished)') THEN
    RAISE EXCEPTION '%', 'A load has started and not finished. If it is not running, run steps/abandon.sql.';
  END IF;
END $check$;

-- List the ends of the days, weeks, months and years up to the newest load.
DELETE FROM vault.dv_calendar AS t
WHERE 1 = 1;

INSERT INTO vault.dv_calendar (dv_level, snapshot_date, dv_age)
WITH digits AS (
  SELECT 0 AS dv_digit
  UNION ALL
  SELECT 1 AS dv_digit
  UNION ALL
  SELECT 2 AS dv_digit
  UNION ALL
  SELECT 3 AS dv_digit
  UNION ALL
  SELECT 4 AS dv_digit
  UNION ALL
  SELECT 5 AS dv_digit
  UNION ALL
  SELECT 6 AS dv_digit
  UNION ALL
  SELECT 7 AS dv_digit
  UNION ALL
  SELECT 8 AS dv_digit
  UNION ALL
  SELECT 9 AS dv_digit
),
numbers AS (
  SELECT
    1 * d0.dv_digit + 10 * d1.dv_digit + 100 * d2.dv_digit + 1000 * d3.dv_digit AS dv_n
  FROM digits d0
  CROSS JOIN digits d1
  CROSS JOIN digits d2
  CROSS JOIN digits d3
),
today AS (
  SELECT CAST(MAX(l.load_dts) AS date) AS dv_day
  FROM vault.load_log l
  WHERE l.backed_out_dts IS NULL
),
period_ends AS (
  SELECT 'daily' AS dv_level, (t.dv_day + (0 - n.dv_n)) AS dv_day
  FROM numbers n
  CROSS JOIN today t
  WHERE t.dv_day IS NOT NULL AND n.dv_n < 14
  UNION ALL
  SELECT 'weekly' AS dv_level, (CAST('1950-01-01' AS date) + (7 * n.dv_n)) AS dv_day
  FROM numbers n
  CROSS JOIN today t
  WHERE t.dv_day IS NOT NULL
    AND (CAST('1950-01-01' AS date) + (7 * n.dv_n)) <= t.dv_day
    AND (CAST('1950-01-01' AS date) + (7 * n.dv_n)) > (t.dv_day + (0 - 91))
  UNION ALL
  SELECT 'monthly' AS dv_level, (t.dv_day + (0 - n.dv_n)) AS dv_day
  FROM numbers n
  CROSS JOIN today t
  WHERE t.dv_day IS NOT NULL
    AND n.dv_n < 744
    AND substr(CASE WHEN CAST((t.dv_day + (1 - n.dv_n)) AS timestamp) >= '0001-01-01' AND isfinite((t.dv_day + (1 - n.dv_n)))
      THEN to_char(CAST((t.dv_day + (1 - n.dv_n)) AS timestamp), 'YYYY-MM-DD')
      ELSE to_json(CAST((t.dv_day + (1 - n.dv_n)) AS timestamp)) #>> '{}' END, 9, 2) = '01'
  UNION ALL
  SELECT 'yearly' AS dv_level, (t.dv_day + (0 - n.dv_n)) AS dv_day
  FROM numbers n
  CROSS JOIN today t
  WHERE t.dv_day IS NOT NULL
    AND n.dv_n < 3660
    AND substr(CASE WHEN CAST((t.dv_day + (1 - n.dv_n)) AS timestamp) >= '0001-01-01' AND isfinite((t.dv_day + (1 - n.dv_n)))
      THEN to_char(CAST((t.dv_day + (1 - n.dv_n)) AS timestamp), 'YYYY-MM-DD')
      ELSE to_json(CAST((t.dv_day + (1 - n.dv_n)) AS timestamp)) #>> '{}' END, 6, 5) = '01-01'
),
aged AS (
  SELECT
    dv_level,
    dv_day,
    ROW_NUMBER() OVER (PARTITION BY dv_level ORDER BY dv_day DESC) AS dv_age
  FROM period_ends
)
SELECT a.dv_level, a.dv_day AS snapshot_date, a.dv_age
FROM aged a;

-- Empty pit_order_daily.
DELETE FROM vault.pit_order_daily AS t
WHERE 1 = 1;

-- Empty pit_order_weekly.
DELETE FROM vault.pit_order_weekly AS t
WHERE 1 = 1;

-- Empty pit_order_monthly.
DELETE FROM vault.pit_order_monthly AS t
WHERE 1 = 1;

-- Empty pit_order_yearly.
DELETE FROM vault.pit_order_yearly AS t
WHERE 1 = 1;

-- List the snapshots that each level keeps: 1 if it has one already, 2 if not.
CREATE TEMP TABLE dv_due_pit_order ON COMMIT DROP AS
WITH kept AS (
  SELECT
    c.snapshot_date AS dv_day,
    1 + CASE WHEN z.hk_order IS NULL THEN 1 ELSE 0 END AS dv_daily,
    0 AS dv_weekly,
    0 AS dv_monthly,
    0 AS dv_yearly
  FROM vault.dv_calendar c
  LEFT JOIN vault.pit_order_daily z ON z.hk_order = decode(repeat('00', 32), 'hex') AND z.snapshot_date = c.snapshot_date
  WHERE c.dv_level = 'daily' AND c.dv_age <= 14
  UNION ALL
  SELECT
    c.snapshot_date AS dv_day,
    0 AS dv_daily,
    1 + CASE WHEN z.hk_order IS NULL THEN 1 ELSE 0 END AS dv_weekly,
    0 AS dv_monthly,
    0 AS dv_yearly
  FROM vault.dv_calendar c
  LEFT JOIN vault.pit_order_weekly z ON z.hk_order = decode(repeat('00', 32), 'hex') AND z.snapshot_date = c.snapshot_date
  WHERE c.dv_level = 'weekly' AND c.dv_age <= 13
  UNION ALL
  SELECT
    c.snapshot_date AS dv_day,
    0 AS dv_daily,
    0 AS dv_weekly,
    1 + CASE WHEN z.hk_order IS NULL THEN 1 ELSE 0 END AS dv_monthly,
    0 AS dv_yearly
  FROM vault.dv_calendar c
  LEFT JOIN vault.pit_order_monthly z ON z.hk_order = decode(repeat('00', 32), 'hex') AND z.snapshot_date = c.snapshot_date
  WHERE c.dv_level = 'monthly' AND c.dv_age <= 24
  UNION ALL
  SELECT
    c.snapshot_date AS dv_day,
    0 AS dv_daily,
    0 AS dv_weekly,
    0 AS dv_monthly,
    1 + CASE WHEN z.hk_order IS NULL THEN 1 ELSE 0 END AS dv_yearly
  FROM vault.dv_calendar c
  LEFT JOIN vault.pit_order_yearly z ON z.hk_order = decode(repeat('00', 32), 'hex') AND z.snapshot_date = c.snapshot_date
  WHERE c.dv_level = 'yearly' AND c.dv_age <= 10
)
SELECT
  c.dv_day,
  MAX(c.dv_daily) AS dv_daily,
  MAX(c.dv_weekly) AS dv_weekly,
  MAX(c.dv_monthly) AS dv_monthly,
  MAX(c.dv_yearly) AS dv_yearly
FROM kept c
GROUP BY c.dv_day;
ANALYZE dv_due_pit_order (dv_day);

-- Point each key at the rows that held, or else at the zero key's.
CREATE TEMP TABLE dv_rows_pit_order ON COMMIT DROP AS
WITH stored AS (
  SELECT
    t.hk_order AS dv_key,
    t.dv_order_changed_at AS dv_order_1,
    t.load_dts AS dv_loaded,
    CAST(CAST(t.dv_order_changed_at AS timestamp) AS date) AS dv_at
  FROM vault.sat_order_details t
  WHERE t.hk_order <> decode(repeat('00', 32), 'hex')
),
standing AS (
  SELECT DISTINCT ON (dv_key, dv_at) dv_key, dv_order_1, dv_loaded, dv_at
  FROM stored
  ORDER BY dv_key ASC, dv_at ASC, dv_order_1 DESC, dv_loaded DESC
),
periods AS (
  SELECT
    dv_key,
    dv_order_1,
    dv_loaded,
    dv_at,
    LEAD(dv_at) OVER (PARTITION BY dv_key ORDER BY dv_at ASC) AS dv_until
  FROM standing
)
SELECT
  t.hk_order,
  d.dv_day AS snapshot_date,
  COALESCE(s1.dv_key, decode(repeat('00', 32), 'hex')) AS order_details_hk_order,
  COALESCE(s1.dv_loaded, CAST('1900-01-01 00:00:00' AS timestamp)) AS order_details_load_dts,
  COALESCE(s1.dv_order_1, CAST('1900-01-01 00:00:00' AS timestamp)) AS order_details_changed_at,
  CASE WHEN d.dv_daily = 2 THEN 1 ELSE 0 END AS dv_daily,
  CASE WHEN d.dv_weekly = 2 THEN 1 ELSE 0 END AS dv_weekly,
  CASE WHEN d.dv_monthly = 2 THEN 1 ELSE 0 END AS dv_monthly,
  CASE WHEN d.dv_yearly = 2 THEN 1 ELSE 0 END AS dv_yearly
FROM vault.hub_order t
CROSS JOIN dv_due_pit_order d
LEFT JOIN periods s1 ON s1.dv_key = t.hk_order
  AND s1.dv_at <= d.dv_day
  AND (s1.dv_until IS NULL OR d.dv_day < s1.dv_until)
WHERE (CAST(t.load_dts AS date) <= d.dv_day OR s1.dv_key IS NOT NULL);

INSERT INTO vault.pit_order_daily (hk_order, snapshot_date, order_details_hk_order, order_details_load_dts, order_details_changed_at)
SELECT
  r.hk_order,
  r.snapshot_date,
  r.order_details_hk_order,
  r.order_details_load_dts,
  r.order_details_changed_at
FROM dv_rows_pit_order r
WHERE r.dv_daily = 1;

INSERT INTO vault.pit_order_weekly (hk_order, snapshot_date, order_details_hk_order, order_details_load_dts, order_details_changed_at)
SELECT
  r.hk_order,
  r.snapshot_date,
  r.order_details_hk_order,
  r.order_details_load_dts,
  r.order_details_changed_at
FROM dv_rows_pit_order r
WHERE r.dv_weekly = 1;

INSERT INTO vault.pit_order_monthly (hk_order, snapshot_date, order_details_hk_order, order_details_load_dts, order_details_changed_at)
SELECT
  r.hk_order,
  r.snapshot_date,
  r.order_details_hk_order,
  r.order_details_load_dts,
  r.order_details_changed_at
FROM dv_rows_pit_order r
WHERE r.dv_monthly = 1;

INSERT INTO vault.pit_order_yearly (hk_order, snapshot_date, order_details_hk_order, order_details_load_dts, order_details_changed_at)
SELECT
  r.hk_order,
  r.snapshot_date,
  r.order_details_hk_order,
  r.order_details_load_dts,
  r.order_details_changed_at
FROM dv_rows_pit_order r
WHERE r.dv_yearly = 1;

-- Work out the rows of bridge_bought anew.
DELETE FROM vault.bridge_bought AS t
WHERE 1 = 1;

INSERT INTO vault.bridge_bought (hk_customer, hk_purchase, hk_order, hk_order_line, hk_product, dv_valid_from, dv_valid_to, dv_is_current)
WITH way_0 AS (
  SELECT
    t.hk_customer AS dv_key,
    t.hk_customer AS dv_reached,
    CAST('0001-01-01 00:00:00' AS timestamp) AS dv_at,
    CAST(NULL AS timestamp) AS dv_until
  FROM vault.hub_customer t
  WHERE t.hk_customer <> decode(repeat('00', 32), 'hex')
),
stored AS (
  SELECT
    t.hk_purchase AS dv_key,
    t.dv_order_changed_at AS dv_order_1,
    t.load_dts AS dv_loaded,
    t.dv_is_active AS dv_active,
    CAST(t.dv_order_changed_at AS timestamp) AS dv_at
  FROM vault.sat_purchase_period t
  WHERE t.hk_purchase <> decode(repeat('00', 32), 'hex')
),
standing AS (
  SELECT DISTINCT ON (dv_key, dv_at) dv_key, dv_order_1, dv_loaded, dv_active, dv_at
  FROM stored
  ORDER BY dv_key ASC, dv_at ASC, dv_order_1 DESC, dv_loaded DESC
),
numbered AS (
  SELECT
    dv_key,
    dv_order_1,
    dv_loaded,
    dv_active,
    dv_at,
    ROW_NUMBER() OVER (PARTITION BY dv_key ORDER BY dv_at ASC) AS dv_number
  FROM standing
),
events AS (
  SELECT
    t.hk_purchase AS dv_key,
    CAST('0001-01-01 00:00:00' AS timestamp) AS dv_at,
    0 AS dv_starts_1
  FROM vault.link_purchase t
  UNION ALL
  SELECT v.dv_key, v.dv_at, v.dv_number AS dv_starts_1
  FROM numbered v
),
points AS (
  SELECT e.dv_key, e.dv_at, MAX(e.dv_starts_1) AS dv_starts_1
  FROM events e
  GROUP BY e.dv_key, e.dv_at
),
merged AS (
  SELECT
    dv_key,
    dv_at,
    dv_starts_1,
    MAX(dv_starts_1) OVER (PARTITION BY dv_key ORDER BY dv_at ASC ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS dv_holds_1,
    LEAD(dv_at) OVER (PARTITION BY dv_key ORDER BY dv_at ASC) AS dv_until
  FROM points
),
states AS (
  SELECT p.dv_key, p.dv_at, CASE WHEN s1.dv_active = TRUE THEN 1 ELSE 0 END AS dv_holds
  FROM merged p
  LEFT JOIN numbered s1 ON s1.dv_key = p.dv_key AND s1.dv_number = p.dv_holds_1
),
compared AS (
  SELECT
    dv_key,
    dv_at,
    dv_holds,
    LAG(dv_holds) OVER (PARTITION BY dv_key ORDER BY dv_at ASC) AS dv_before
  FROM states
),
changes AS (
  SELECT v.dv_key, v.dv_at, v.dv_holds
  FROM compared v
  WHERE (v.dv_before IS NULL OR v.dv_before <> v.dv_holds)
),
periods AS (
  SELECT
    dv_key,
    dv_at,
    dv_holds,
    LEAD(dv_at) OVER (PARTITION BY dv_key ORDER BY dv_at ASC) AS dv_until
  FROM changes
),
held AS (
  SELECT v.dv_key, v.dv_at, v.dv_holds, v.dv_until
  FROM periods v
  WHERE v.dv_holds = 1
),
way_1 AS (
  SELECT
    w.dv_key,
    l.hk_order AS dv_reached,
    CASE WHEN e.dv_at > w.dv_at THEN e.dv_at ELSE w.dv_at END AS dv_at,
    CASE WHEN w.dv_until IS NULL OR e.dv_until < w.dv_until THEN e.dv_until ELSE w.dv_until END AS dv_until,
    l.hk_purchase,
    l.hk_order
  FROM way_0 w
  JOIN vault.link_purchase l ON l.hk_customer = w.dv_reached
  JOIN held e ON e.dv_key = l.hk_purchase
    AND (w.dv_until IS NULL OR e.dv_at < w.dv_until)
    AND (e.dv_until IS NULL OR w.dv_at < e.dv_until)
  WHERE l.hk_order <> decode(repeat('00', 32), 'hex')
),
way_2 AS (
  SELECT
    w.dv_key,
    l.hk_product AS dv_reached,
    w.dv_at,
    w.dv_until,
    w.hk_purchase,
    w.hk_order,
    l.hk_order_line,
    l.hk_product
  FROM way_1 w
  JOIN vault.link_order_line l ON l.hk_order = w.dv_reached
  WHERE l.hk_product <> decode(repeat('00', 32), 'hex')
)
SELECT
  p.dv_key AS hk_customer,
  p.hk_purchase,
  p.hk_order,
  p.hk_order_line,
  p.hk_product,
  p.dv_at AS dv_valid_from,
  p.dv_until AS dv_valid_to,
  CASE WHEN p.dv_until IS NULL THEN TRUE ELSE FALSE END AS dv_is_current
FROM way_2 p;

-- Work out the rows of dim_customer anew.
DELETE FROM vault.dim_customer AS t
WHERE 1 = 1;

INSERT INTO vault.dim_customer (dk_customer, hk_customer, customer_no, company, city, tier, customer_profile_is_active, dv_valid_from, dv_valid_to, dv_is_current)
WITH stored AS (
  SELECT
    t.hk_customer AS dv_key,
    t.load_dts AS dv_loaded,
    t.company,
    t.city,
    t.tier,
    t.dv_is_active AS customer_profile_is_active,
    t.load_dts AS dv_at
  FROM vault.sat_customer_profile t
  WHERE t.hk_customer <> decode(repeat('00', 32), 'hex')
),
marked AS (
  SELECT
    v.dv_key,
    v.dv_loaded,
    v.company,
    v.city,
    v.tier,
    v.customer_profile_is_active,
    v.dv_at,
    CASE WHEN v.customer_profile_is_active = TRUE THEN 1 ELSE 0 END AS dv_lives
  FROM stored v
),
lived AS (
  SELECT
    dv_key,
    dv_loaded,
    company,
    city,
    tier,
    customer_profile_is_active,
    dv_at,
    dv_lives,
    MAX(dv_lives) OVER (PARTITION BY dv_key ORDER BY dv_at ASC ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS dv_has_lived
  FROM marked
),
born AS (
  SELECT
    v.dv_key,
    v.dv_loaded,
    v.company,
    v.city,
    v.tier,
    v.customer_profile_is_active,
    v.dv_at
  FROM lived v
  WHERE v.dv_has_lived = 1
),
stated AS (
  SELECT
    v.dv_key,
    v.dv_loaded,
    v.company,
    v.city,
    v.tier,
    v.customer_profile_is_active,
    v.dv_at,
    sha256(convert_to(
      COALESCE(NULLIF(rtrim(COALESCE(CASE WHEN v.company COLLATE "C" = '' THEN '~' ELSE replace(replace(replace(v.company COLLATE "C", '~', '~0'), '|', '~1'), '^', '~2') END, '^^')
      || '||' || COALESCE(CASE WHEN v.city COLLATE "C" = '' THEN '~' ELSE replace(replace(replace(v.city COLLATE "C", '~', '~0'), '|', '~1'), '^', '~2') END, '^^')
      || '||' || COALESCE(CASE WHEN v.tier COLLATE "C" = '' THEN '~' ELSE replace(replace(replace(v.tier COLLATE "C", '~', '~0'), '|', '~1'), '^', '~2') END, '^^')
      || '||' || COALESCE(CASE WHEN v.customer_profile_is_active THEN '1' WHEN NOT v.customer_profile_is_active THEN '0' END, '^^'), '|^'), ''), '^^'), 'UTF8')) AS dv_state
  FROM born v
),
compared AS (
  SELECT
    dv_key,
    dv_loaded,
    company,
    city,
    tier,
    customer_profile_is_active,
    dv_at,
    dv_state,
    LAG(dv_state) OVER (PARTITION BY dv_key ORDER BY dv_at ASC) AS dv_before
  FROM stated
),
changes AS (
  SELECT
    v.dv_key,
    v.dv_loaded,
    v.company,
    v.city,
    v.tier,
    v.customer_profile_is_active,
    v.dv_at,
    v.dv_state
  FROM compared v
  WHERE (v.dv_before IS NULL OR v.dv_before <> v.dv_state)
),
numbered AS (
  SELECT
    dv_key,
    dv_loaded,
    company,
    city,
    tier,
    customer_profile_is_active,
    dv_at,
    dv_state,
    ROW_NUMBER() OVER (PARTITION BY dv_key ORDER BY dv_at ASC) AS dv_number
  FROM changes
),
events AS (
  SELECT
    t.hk_customer AS dv_key,
    CAST('0001-01-01 00:00:00' AS timestamp) AS dv_at,
    1 AS dv_starts_1
  FROM vault.hub_customer t
  UNION ALL
  SELECT v.dv_key, v.dv_at, v.dv_number AS dv_starts_1
  FROM numbered v
  WHERE v.dv_number > 1
),
points AS (
  SELECT e.dv_key, e.dv_at, MAX(e.dv_starts_1) AS dv_starts_1
  FROM events e
  GROUP BY e.dv_key, e.dv_at
),
merged AS (
  SELECT
    dv_key,
    dv_at,
    dv_starts_1,
    MAX(dv_starts_1) OVER (PARTITION BY dv_key ORDER BY dv_at ASC ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS dv_holds_1,
    LEAD(dv_at) OVER (PARTITION BY dv_key ORDER BY dv_at ASC) AS dv_until
  FROM points
)
SELECT
  sha256(convert_to(
    COALESCE(NULLIF(rtrim(COALESCE(CASE WHEN encode(t.hk_customer, 'hex') = '' THEN '~' ELSE encode(t.hk_customer, 'hex') END, '^^')
    || '||' || COALESCE(CASE WHEN p.dv_at >= '0001-01-01' AND isfinite(p.dv_at)
        THEN to_char(p.dv_at, 'YYYY-MM-DD HH24:MI:SS.US')
        ELSE to_json(p.dv_at) #>> '{}' END, '^^'), '|^'), ''), '^^'), 'UTF8')) AS dk_customer,
  t.hk_customer,
  t.customer_no,
  s1.company,
  s1.city,
  s1.tier,
  s1.customer_profile_is_active,
  p.dv_at AS dv_valid_from,
  p.dv_until AS dv_valid_to,
  CASE WHEN p.dv_until IS NULL THEN TRUE ELSE FALSE END AS dv_is_current
FROM merged p
LEFT JOIN numbered s1 ON s1.dv_key = p.dv_key AND s1.dv_number = p.dv_holds_1
JOIN vault.hub_customer t ON t.hk_customer = p.dv_key;

-- Work out the rows of fact_purchase anew.
DELETE FROM vault.fact_purchase AS t
WHERE 1 = 1;

INSERT INTO vault.fact_purchase (hk_purchase, hk_order, order_no, hk_customer, dk_customer, status, total, dv_time)
WITH stored AS (
  SELECT
    t.hk_order AS dv_key,
    t.dv_order_changed_at AS dv_order_1,
    t.load_dts AS dv_loaded,
    t.status,
    t.total,
    t.dv_is_active AS dv_active
  FROM vault.sat_order_details t
  WHERE t.hk_order <> decode(repeat('00', 32), 'hex')
),
newest AS (
  SELECT DISTINCT ON (dv_key) dv_key, dv_order_1, dv_loaded, status, total, dv_active
  FROM stored
  ORDER BY dv_key ASC, dv_order_1 DESC, dv_loaded DESC
),
stored_3 AS (
  SELECT
    t.hk_purchase AS dv_key,
    t.dv_order_changed_at AS dv_order_1,
    t.load_dts AS dv_loaded,
    t.dv_is_active AS dv_active
  FROM vault.sat_purchase_period t
  WHERE t.hk_purchase <> decode(repeat('00', 32), 'hex')
),
newest_4 AS (
  SELECT DISTINCT ON (dv_key) dv_key, dv_order_1, dv_loaded, dv_active
  FROM stored_3
  ORDER BY dv_key ASC, dv_order_1 DESC, dv_loaded DESC
),
stored_5 AS (
  SELECT
    t.hk_purchase AS dv_key,
    t.dv_order_changed_at AS dv_order_1,
    t.load_dts AS dv_loaded,
    t.dv_is_active AS dv_active,
    CAST(t.dv_order_changed_at AS timestamp) AS dv_at
  FROM vault.sat_purchase_period t
  WHERE t.hk_purchase <> decode(repeat('00', 32), 'hex')
),
standing AS (
  SELECT DISTINCT ON (dv_key, dv_at) dv_key, dv_order_1, dv_loaded, dv_active, dv_at
  FROM stored_5
  ORDER BY dv_key ASC, dv_at ASC, dv_order_1 DESC, dv_loaded DESC
),
dated AS (
  SELECT v.dv_key, v.dv_at
  FROM standing v
  WHERE v.dv_active = TRUE
),
first_known AS (
  SELECT v.dv_key, MIN(v.dv_at) AS dv_at
  FROM dated v
  GROUP BY v.dv_key
),
facts AS (
  SELECT
    t.hk_purchase,
    t.hk_order,
    t.hk_customer,
    s1.status,
    s1.total,
    COALESCE(b.dv_at, t.load_dts) AS dv_time
  FROM vault.link_purchase t
  LEFT JOIN newest s1 ON s1.dv_key = t.hk_order
  LEFT JOIN newest_4 e1 ON e1.dv_key = t.hk_purchase
  LEFT JOIN first_known b ON b.dv_key = t.hk_purchase
  WHERE t.hk_purchase <> decode(repeat('00', 32), 'hex') AND e1.dv_active = TRUE
)
SELECT
  f.hk_purchase,
  f.hk_order,
  d1.order_no,
  f.hk_customer,
  d2.dk_customer,
  f.status,
  f.total,
  f.dv_time
FROM facts f
LEFT JOIN vault.hub_order d1 ON d1.hk_order = f.hk_order
LEFT JOIN vault.dim_customer d2 ON d2.hk_customer = f.hk_customer
  AND (d2.dv_valid_from <= f.dv_time OR d2.dv_valid_from = CAST('0001-01-01 00:00:00' AS timestamp))
  AND (d2.dv_valid_to IS NULL OR f.dv_time < d2.dv_valid_to);

COMMIT;
