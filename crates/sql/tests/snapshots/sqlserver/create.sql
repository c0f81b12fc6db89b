-- Shop: creates the vault. Running it again changes nothing.
-- Written by Vaultwright. To change it, change the model.

SET NOCOUNT, XACT_ABORT ON;
SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, CONCAT_NULL_YIELDS_NULL ON;

IF SCHEMA_ID(N'vault') IS NULL EXEC (N'CREATE SCHEMA vault');

-- ==== The log ====

IF OBJECT_ID(N'vault.load_log') IS NULL
CREATE TABLE vault.load_log (
  load_no bigint NOT NULL,
  load_dts datetime2(6) NOT NULL,
  load_id nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  target nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  rows_added bigint NULL,
  rows_set_aside bigint NULL,
  backed_out_dts datetime2(6) NULL
);
IF INDEXPROPERTY(OBJECT_ID(N'vault.load_log'), N'ix_load_log_9ba9ca26', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_load_log_9ba9ca26 ON vault.load_log (load_no);
IF NOT EXISTS (SELECT 1 FROM sys.fn_listextendedproperty(N'MS_Description', N'SCHEMA', N'vault', N'TABLE', N'load_log', NULL, NULL))
  EXEC sys.sp_addextendedproperty N'MS_Description', N'What each load added to each table, and set aside', N'SCHEMA', N'vault', N'TABLE', N'load_log', NULL, NULL
ELSE
  EXEC sys.sp_updateextendedproperty N'MS_Description', N'What each load added to each table, and set aside', N'SCHEMA', N'vault', N'TABLE', N'load_log', NULL, NULL;

IF OBJECT_ID(N'vault.dv_lock') IS NULL
CREATE TABLE vault.dv_lock (
  dv_turns bigint NULL,
  dv_model nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  dv_settled bigint NULL
);

-- A new vault records its model.
INSERT INTO vault.dv_lock (dv_turns, dv_model, dv_settled)
SELECT 0 AS dv_turns, N'8ea1053fa986121b' AS dv_model, 0 AS dv_settled
WHERE NOT EXISTS (SELECT 1 FROM vault.dv_lock);

BEGIN TRY

BEGIN TRANSACTION;
UPDATE vault.dv_lock SET dv_turns = dv_turns + 1 WHERE dv_turns >= 0;

-- Stop if the vault was built from another version of the model.
IF NOT EXISTS (SELECT 1 FROM vault.dv_lock v WHERE v.dv_model = N'8ea1053fa986121b')
  THROW 50000, N'This script is for a vault at version 8ea1053fa986121b of the model, and vault.dv_lock shows another. Use that version''s scripts, or migrate the vault (vaultwright diff).', 1;

-- ==== hub_customer ====

IF OBJECT_ID(N'vault.hub_customer') IS NULL
CREATE TABLE vault.hub_customer (
  hk_customer binary(32) NOT NULL,
  customer_no nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  load_dts datetime2(6) NOT NULL,
  record_source nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  PRIMARY KEY CLUSTERED (hk_customer)
);
IF NOT EXISTS (SELECT 1 FROM sys.fn_listextendedproperty(N'MS_Description', N'SCHEMA', N'vault', N'TABLE', N'hub_customer', NULL, NULL))
  EXEC sys.sp_addextendedproperty N'MS_Description', N'A company that buys from us.', N'SCHEMA', N'vault', N'TABLE', N'hub_customer', NULL, NULL
ELSE
  EXEC sys.sp_updateextendedproperty N'MS_Description', N'A company that buys from us.', N'SCHEMA', N'vault', N'TABLE', N'hub_customer', NULL, NULL;

INSERT INTO vault.hub_customer (hk_customer, load_dts, record_source)
SELECT
  CAST(0x00 AS binary(32)) AS hk_customer,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS load_dts,
  'SYSTEM' AS record_source
WHERE NOT EXISTS (SELECT 1 FROM vault.hub_customer t WHERE t.hk_customer = CAST(0x00 AS binary(32)));

IF OBJECT_ID(N'vault.dv_early_hub_customer') IS NULL
CREATE TABLE vault.dv_early_hub_customer (
  dv_key binary(32) NOT NULL,
  dv_delivered bit NOT NULL,
  load_dts datetime2(6) NOT NULL,
  PRIMARY KEY CLUSTERED (dv_key, dv_delivered, load_dts)
);

-- ==== hub_order ====

IF OBJECT_ID(N'vault.hub_order') IS NULL
CREATE TABLE vault.hub_order (
  hk_order binary(32) NOT NULL,
  order_no nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  load_dts datetime2(6) NOT NULL,
  record_source nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  PRIMARY KEY CLUSTERED (hk_order)
);

INSERT INTO vault.hub_order (hk_order, load_dts, record_source)
SELECT
  CAST(0x00 AS binary(32)) AS hk_order,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS load_dts,
  'SYSTEM' AS record_source
WHERE NOT EXISTS (SELECT 1 FROM vault.hub_order t WHERE t.hk_order = CAST(0x00 AS binary(32)));

IF OBJECT_ID(N'vault.dv_early_hub_order') IS NULL
CREATE TABLE vault.dv_early_hub_order (
  dv_key binary(32) NOT NULL,
  dv_delivered bit NOT NULL,
  load_dts datetime2(6) NOT NULL,
  PRIMARY KEY CLUSTERED (dv_key, dv_delivered, load_dts)
);

-- ==== hub_product ====

IF OBJECT_ID(N'vault.hub_product') IS NULL
CREATE TABLE vault.hub_product (
  hk_product binary(32) NOT NULL,
  sku nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  load_dts datetime2(6) NOT NULL,
  record_source nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  PRIMARY KEY CLUSTERED (hk_product)
);

INSERT INTO vault.hub_product (hk_product, load_dts, record_source)
SELECT
  CAST(0x00 AS binary(32)) AS hk_product,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS load_dts,
  'SYSTEM' AS record_source
WHERE NOT EXISTS (SELECT 1 FROM vault.hub_product t WHERE t.hk_product = CAST(0x00 AS binary(32)));

IF OBJECT_ID(N'vault.dv_early_hub_product') IS NULL
CREATE TABLE vault.dv_early_hub_product (
  dv_key binary(32) NOT NULL,
  dv_delivered bit NOT NULL,
  load_dts datetime2(6) NOT NULL,
  PRIMARY KEY CLUSTERED (dv_key, dv_delivered, load_dts)
);

-- ==== link_purchase ====

IF OBJECT_ID(N'vault.link_purchase') IS NULL
CREATE TABLE vault.link_purchase (
  hk_purchase binary(32) NOT NULL,
  hk_order binary(32) NOT NULL,
  hk_customer binary(32) NOT NULL,
  load_dts datetime2(6) NOT NULL,
  record_source nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  PRIMARY KEY CLUSTERED (hk_purchase)
);
IF INDEXPROPERTY(OBJECT_ID(N'vault.link_purchase'), N'ix_link_purchase_d09f774d', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_link_purchase_d09f774d ON vault.link_purchase (hk_order);
IF INDEXPROPERTY(OBJECT_ID(N'vault.link_purchase'), N'ix_link_purchase_9db2e52f', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_link_purchase_9db2e52f ON vault.link_purchase (hk_customer);
IF NOT EXISTS (SELECT 1 FROM sys.fn_listextendedproperty(N'MS_Description', N'SCHEMA', N'vault', N'TABLE', N'link_purchase', NULL, NULL))
  EXEC sys.sp_addextendedproperty N'MS_Description', N'Who placed an order. An order has one customer at a time.', N'SCHEMA', N'vault', N'TABLE', N'link_purchase', NULL, NULL
ELSE
  EXEC sys.sp_updateextendedproperty N'MS_Description', N'Who placed an order. An order has one customer at a time.', N'SCHEMA', N'vault', N'TABLE', N'link_purchase', NULL, NULL;

INSERT INTO vault.link_purchase (hk_purchase, hk_order, hk_customer, load_dts, record_source)
SELECT
  CAST(0x00 AS binary(32)) AS hk_purchase,
  CAST(0x00 AS binary(32)) AS hk_order,
  CAST(0x00 AS binary(32)) AS hk_customer,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS load_dts,
  'SYSTEM' AS record_source
WHERE NOT EXISTS (SELECT 1 FROM vault.link_purchase t WHERE t.hk_purchase = CAST(0x00 AS binary(32)));

-- ==== link_order_line ====

IF OBJECT_ID(N'vault.link_order_line') IS NULL
CREATE TABLE vault.link_order_line (
  hk_order_line binary(32) NOT NULL,
  hk_order binary(32) NOT NULL,
  hk_product binary(32) NOT NULL,
  load_dts datetime2(6) NOT NULL,
  record_source nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  PRIMARY KEY CLUSTERED (hk_order_line)
);
IF INDEXPROPERTY(OBJECT_ID(N'vault.link_order_line'), N'ix_link_order_line_5008abd9', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_link_order_line_5008abd9 ON vault.link_order_line (hk_order);
IF INDEXPROPERTY(OBJECT_ID(N'vault.link_order_line'), N'ix_link_order_line_b274c4b6', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_link_order_line_b274c4b6 ON vault.link_order_line (hk_product);

INSERT INTO vault.link_order_line (hk_order_line, hk_order, hk_product, load_dts, record_source)
SELECT
  CAST(0x00 AS binary(32)) AS hk_order_line,
  CAST(0x00 AS binary(32)) AS hk_order,
  CAST(0x00 AS binary(32)) AS hk_product,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS load_dts,
  'SYSTEM' AS record_source
WHERE NOT EXISTS (SELECT 1 FROM vault.link_order_line t WHERE t.hk_order_line = CAST(0x00 AS binary(32)));

-- ==== sat_customer_profile ====

IF OBJECT_ID(N'vault.sat_customer_profile') IS NULL
CREATE TABLE vault.sat_customer_profile (
  hk_customer binary(32) NOT NULL,
  load_dts datetime2(6) NOT NULL,
  record_source nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  hashdiff binary(32) NULL,
  dv_is_active bit NULL,
  company nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  city nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  tier nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  PRIMARY KEY CLUSTERED (hk_customer, load_dts)
);

INSERT INTO vault.sat_customer_profile (hk_customer, load_dts, record_source, hashdiff, dv_is_active)
SELECT
  CAST(0x00 AS binary(32)) AS hk_customer,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS load_dts,
  'SYSTEM' AS record_source,
  CAST(0x00 AS binary(32)) AS hashdiff,
  CAST(1 AS bit) AS dv_is_active
WHERE NOT EXISTS (SELECT 1 FROM vault.sat_customer_profile t WHERE t.hk_customer = CAST(0x00 AS binary(32)));

EXEC (N'CREATE OR ALTER VIEW vault.sat_customer_profile_history AS
WITH stored AS (
  SELECT
    t.hk_customer AS dv_key,
    t.load_dts AS dv_loaded,
    t.company,
    t.city,
    t.tier,
    t.dv_is_active AS dv_active
  FROM vault.sat_customer_profile t
  WHERE t.hk_customer <> CAST(0x00 AS binary(32))
),
versions AS (
  SELECT
    dv_key,
    dv_loaded,
    company,
    city,
    tier,
    dv_active,
    ROW_NUMBER() OVER (PARTITION BY dv_key ORDER BY dv_loaded ASC) AS dv_version,
    LEAD(dv_loaded) OVER (PARTITION BY dv_key ORDER BY dv_loaded ASC) AS dv_next
  FROM stored
)
SELECT
  v.dv_key AS hk_customer,
  v.company,
  v.city,
  v.tier,
  v.dv_version,
  v.dv_active AS dv_is_active,
  v.dv_loaded AS dv_valid_from,
  v.dv_next AS dv_valid_to
FROM versions v');

EXEC (N'CREATE OR ALTER VIEW vault.sat_customer_profile_current AS
SELECT
  h.hk_customer,
  h.company,
  h.city,
  h.tier,
  h.dv_version,
  h.dv_is_active,
  h.dv_valid_from,
  h.dv_valid_to
FROM vault.sat_customer_profile_history h
WHERE h.dv_valid_to IS NULL AND h.dv_is_active = CAST(1 AS bit)');

-- ==== sat_order_details ====

IF OBJECT_ID(N'vault.sat_order_details') IS NULL
CREATE TABLE vault.sat_order_details (
  hk_order binary(32) NOT NULL,
  load_dts datetime2(6) NOT NULL,
  record_source nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  hashdiff binary(32) NULL,
  dv_order_changed_at datetime2(6) NULL,
  dv_is_active bit NULL,
  status nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  total decimal(12,2) NULL,
  UNIQUE CLUSTERED (hk_order, dv_order_changed_at, load_dts)
);

INSERT INTO vault.sat_order_details (hk_order, load_dts, record_source, hashdiff, dv_order_changed_at, dv_is_active)
SELECT
  CAST(0x00 AS binary(32)) AS hk_order,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS load_dts,
  'SYSTEM' AS record_source,
  CAST(0x00 AS binary(32)) AS hashdiff,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS dv_order_changed_at,
  CAST(1 AS bit) AS dv_is_active
WHERE NOT EXISTS (SELECT 1 FROM vault.sat_order_details t WHERE t.hk_order = CAST(0x00 AS binary(32)));

IF OBJECT_ID(N'vault.dv_seen_sat_order_details') IS NULL
CREATE TABLE vault.dv_seen_sat_order_details (
  hk_order binary(32) NOT NULL,
  load_dts datetime2(6) NOT NULL,
  dv_order_changed_at datetime2(6) NULL,
  dv_state binary(32) NULL,
  UNIQUE CLUSTERED (hk_order, dv_order_changed_at, load_dts)
);

EXEC (N'CREATE OR ALTER VIEW vault.sat_order_details_history AS
WITH stored AS (
  SELECT
    t.hk_order AS dv_key,
    t.dv_order_changed_at AS dv_order_1,
    t.load_dts AS dv_loaded,
    t.status,
    t.total,
    t.dv_is_active AS dv_active,
    t.hashdiff AS dv_state
  FROM vault.sat_order_details t
  WHERE t.hk_order <> CAST(0x00 AS binary(32))
),
standing AS (
  SELECT dv_key, dv_order_1, dv_loaded, status, total, dv_active, dv_state
  FROM (
    SELECT r.*, ROW_NUMBER() OVER (PARTITION BY dv_key, dv_order_1 ORDER BY dv_loaded DESC) AS dv_rank
    FROM stored r
  ) ranked
  WHERE dv_rank = 1
),
compared AS (
  SELECT
    dv_key,
    dv_order_1,
    dv_loaded,
    status,
    total,
    dv_active,
    dv_state,
    LAG(dv_state) OVER (PARTITION BY dv_key ORDER BY dv_order_1 ASC) AS dv_before
  FROM standing
),
changes AS (
  SELECT v.dv_key, v.dv_order_1, v.dv_loaded, v.status, v.total, v.dv_active, v.dv_state
  FROM compared v
  WHERE CASE WHEN v.dv_state = v.dv_before OR (v.dv_state IS NULL AND v.dv_before IS NULL) THEN 1 ELSE 0 END = 0
),
versions AS (
  SELECT
    dv_key,
    dv_order_1,
    dv_loaded,
    status,
    total,
    dv_active,
    dv_state,
    ROW_NUMBER() OVER (PARTITION BY dv_key ORDER BY dv_order_1 ASC) AS dv_version,
    LEAD(dv_order_1) OVER (PARTITION BY dv_key ORDER BY dv_order_1 ASC) AS dv_next
  FROM changes
)
SELECT
  v.dv_key AS hk_order,
  v.status,
  v.total,
  v.dv_version,
  v.dv_active AS dv_is_active,
  v.dv_order_1 AS dv_valid_from,
  v.dv_next AS dv_valid_to
FROM versions v');

EXEC (N'CREATE OR ALTER VIEW vault.sat_order_details_current AS
SELECT
  h.hk_order,
  h.status,
  h.total,
  h.dv_version,
  h.dv_is_active,
  h.dv_valid_from,
  h.dv_valid_to
FROM vault.sat_order_details_history h
WHERE h.dv_valid_to IS NULL AND h.dv_is_active = CAST(1 AS bit)');

-- ==== sat_product_details ====

IF OBJECT_ID(N'vault.sat_product_details') IS NULL
CREATE TABLE vault.sat_product_details (
  hk_product binary(32) NOT NULL,
  load_dts datetime2(6) NOT NULL,
  record_source nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  hashdiff binary(32) NULL,
  dv_is_active bit NULL,
  title nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  list_price decimal(12,2) NULL,
  PRIMARY KEY CLUSTERED (hk_product, load_dts)
);

INSERT INTO vault.sat_product_details (hk_product, load_dts, record_source, hashdiff, dv_is_active)
SELECT
  CAST(0x00 AS binary(32)) AS hk_product,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS load_dts,
  'SYSTEM' AS record_source,
  CAST(0x00 AS binary(32)) AS hashdiff,
  CAST(1 AS bit) AS dv_is_active
WHERE NOT EXISTS (SELECT 1 FROM vault.sat_product_details t WHERE t.hk_product = CAST(0x00 AS binary(32)));

EXEC (N'CREATE OR ALTER VIEW vault.sat_product_details_history AS
WITH stored AS (
  SELECT
    t.hk_product AS dv_key,
    t.load_dts AS dv_loaded,
    t.title,
    t.list_price,
    t.dv_is_active AS dv_active
  FROM vault.sat_product_details t
  WHERE t.hk_product <> CAST(0x00 AS binary(32))
),
versions AS (
  SELECT
    dv_key,
    dv_loaded,
    title,
    list_price,
    dv_active,
    ROW_NUMBER() OVER (PARTITION BY dv_key ORDER BY dv_loaded ASC) AS dv_version,
    LEAD(dv_loaded) OVER (PARTITION BY dv_key ORDER BY dv_loaded ASC) AS dv_next
  FROM stored
)
SELECT
  v.dv_key AS hk_product,
  v.title,
  v.list_price,
  v.dv_version,
  v.dv_active AS dv_is_active,
  v.dv_loaded AS dv_valid_from,
  v.dv_next AS dv_valid_to
FROM versions v');

EXEC (N'CREATE OR ALTER VIEW vault.sat_product_details_current AS
SELECT
  h.hk_product,
  h.title,
  h.list_price,
  h.dv_version,
  h.dv_is_active,
  h.dv_valid_from,
  h.dv_valid_to
FROM vault.sat_product_details_history h
WHERE h.dv_valid_to IS NULL AND h.dv_is_active = CAST(1 AS bit)');

-- ==== sat_purchase_period ====

IF OBJECT_ID(N'vault.sat_purchase_period') IS NULL
CREATE TABLE vault.sat_purchase_period (
  hk_purchase binary(32) NOT NULL,
  load_dts datetime2(6) NOT NULL,
  record_source nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  dv_driving_key binary(32) NULL,
  dv_order_changed_at datetime2(6) NULL,
  dv_is_active bit NULL,
  UNIQUE CLUSTERED (hk_purchase, dv_order_changed_at, load_dts)
);
IF INDEXPROPERTY(OBJECT_ID(N'vault.sat_purchase_period'), N'ix_sat_purchase_period_42480c6d', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_sat_purchase_period_42480c6d ON vault.sat_purchase_period (dv_driving_key);

INSERT INTO vault.sat_purchase_period (hk_purchase, load_dts, record_source, dv_order_changed_at, dv_is_active)
SELECT
  CAST(0x00 AS binary(32)) AS hk_purchase,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS load_dts,
  'SYSTEM' AS record_source,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS dv_order_changed_at,
  CAST(1 AS bit) AS dv_is_active
WHERE NOT EXISTS (SELECT 1 FROM vault.sat_purchase_period t WHERE t.hk_purchase = CAST(0x00 AS binary(32)));

IF OBJECT_ID(N'vault.dv_seen_sat_purchase_period') IS NULL
CREATE TABLE vault.dv_seen_sat_purchase_period (
  load_dts datetime2(6) NOT NULL,
  dv_driving_key binary(32) NULL,
  dv_order_changed_at datetime2(6) NULL,
  dv_state binary(32) NULL,
  UNIQUE CLUSTERED (dv_driving_key, dv_order_changed_at, load_dts)
);

EXEC (N'CREATE OR ALTER VIEW vault.sat_purchase_period_history AS
WITH stored AS (
  SELECT
    t.hk_purchase AS dv_key,
    t.dv_order_changed_at AS dv_order_1,
    t.load_dts AS dv_loaded,
    t.dv_is_active AS dv_active,
    CASE WHEN t.dv_is_active = CAST(1 AS bit) THEN CAST(0x00 AS binary(32)) END AS dv_state
  FROM vault.sat_purchase_period t
  WHERE t.hk_purchase <> CAST(0x00 AS binary(32))
),
standing AS (
  SELECT dv_key, dv_order_1, dv_loaded, dv_active, dv_state
  FROM (
    SELECT r.*, ROW_NUMBER() OVER (PARTITION BY dv_key, dv_order_1 ORDER BY dv_loaded DESC) AS dv_rank
    FROM stored r
  ) ranked
  WHERE dv_rank = 1
),
compared AS (
  SELECT
    dv_key,
    dv_order_1,
    dv_loaded,
    dv_active,
    dv_state,
    LAG(dv_state) OVER (PARTITION BY dv_key ORDER BY dv_order_1 ASC) AS dv_before
  FROM standing
),
changes AS (
  SELECT v.dv_key, v.dv_order_1, v.dv_loaded, v.dv_active, v.dv_state
  FROM compared v
  WHERE CASE WHEN v.dv_state = v.dv_before OR (v.dv_state IS NULL AND v.dv_before IS NULL) THEN 1 ELSE 0 END = 0
),
versions AS (
  SELECT
    dv_key,
    dv_order_1,
    dv_loaded,
    dv_active,
    dv_state,
    ROW_NUMBER() OVER (PARTITION BY dv_key ORDER BY dv_order_1 ASC) AS dv_version,
    LEAD(dv_order_1) OVER (PARTITION BY dv_key ORDER BY dv_order_1 ASC) AS dv_next
  FROM changes
)
SELECT
  v.dv_key AS hk_purchase,
  v.dv_version,
  v.dv_active AS dv_is_active,
  v.dv_order_1 AS dv_valid_from,
  v.dv_next AS dv_valid_to
FROM versions v');

EXEC (N'CREATE OR ALTER VIEW vault.sat_purchase_period_current AS
SELECT h.hk_purchase, h.dv_version, h.dv_is_active, h.dv_valid_from, h.dv_valid_to
FROM vault.sat_purchase_period_history h
WHERE h.dv_valid_to IS NULL AND h.dv_is_active = CAST(1 AS bit)');

-- ==== sat_line_amounts ====

IF OBJECT_ID(N'vault.sat_line_amounts') IS NULL
CREATE TABLE vault.sat_line_amounts (
  hk_order_line binary(32) NOT NULL,
  load_dts datetime2(6) NOT NULL,
  record_source nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  hashdiff binary(32) NULL,
  quantity bigint NULL,
  unit_price decimal(12,2) NULL,
  PRIMARY KEY CLUSTERED (hk_order_line, load_dts)
);

INSERT INTO vault.sat_line_amounts (hk_order_line, load_dts, record_source, hashdiff)
SELECT
  CAST(0x00 AS binary(32)) AS hk_order_line,
  CAST('1900-01-01 00:00:00' AS datetime2(6)) AS load_dts,
  'SYSTEM' AS record_source,
  CAST(0x00 AS binary(32)) AS hashdiff
WHERE NOT EXISTS (SELECT 1 FROM vault.sat_line_amounts t WHERE t.hk_order_line = CAST(0x00 AS binary(32)));

EXEC (N'CREATE OR ALTER VIEW vault.sat_line_amounts_history AS
WITH stored AS (
  SELECT t.hk_order_line AS dv_key, t.load_dts AS dv_loaded, t.quantity, t.unit_price
  FROM vault.sat_line_amounts t
  WHERE t.hk_order_line <> CAST(0x00 AS binary(32))
),
versions AS (
  SELECT
    dv_key,
    dv_loaded,
    quantity,
    unit_price,
    ROW_NUMBER() OVER (PARTITION BY dv_key ORDER BY dv_loaded ASC) AS dv_version,
    LEAD(dv_loaded) OVER (PARTITION BY dv_key ORDER BY dv_loaded ASC) AS dv_next
  FROM stored
)
SELECT
  v.dv_key AS hk_order_line,
  v.quantity,
  v.unit_price,
  v.dv_version,
  CAST(1 AS bit) AS dv_is_active,
  v.dv_loaded AS dv_valid_from,
  v.dv_next AS dv_valid_to
FROM versions v');

EXEC (N'CREATE OR ALTER VIEW vault.sat_line_amounts_current AS
SELECT
  h.hk_order_line,
  h.quantity,
  h.unit_price,
  h.dv_version,
  h.dv_is_active,
  h.dv_valid_from,
  h.dv_valid_to
FROM vault.sat_line_amounts_history h
WHERE h.dv_valid_to IS NULL AND h.dv_is_active = CAST(1 AS bit)');

-- ==== reject_crm_customers ====

IF OBJECT_ID(N'vault.reject_crm_customers') IS NULL
CREATE TABLE vault.reject_crm_customers (
  customer_no nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  company nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  city nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  tier nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  dv_target nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  dv_reason nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  load_dts datetime2(6) NOT NULL,
  dv_row binary(32) NOT NULL,
  dv_retried bit NULL,
  dv_retry_no bigint NULL
);
IF INDEXPROPERTY(OBJECT_ID(N'vault.reject_crm_customers'), N'ix_reject_crm_customers_0b797220', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_reject_crm_customers_0b797220 ON vault.reject_crm_customers (dv_row);
IF INDEXPROPERTY(OBJECT_ID(N'vault.reject_crm_customers'), N'ix_reject_crm_customers_a27472d7', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_reject_crm_customers_a27472d7 ON vault.reject_crm_customers (load_dts);

-- ==== reject_shop_products ====

IF OBJECT_ID(N'vault.reject_shop_products') IS NULL
CREATE TABLE vault.reject_shop_products (
  sku nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  title nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  list_price decimal(12,2) NULL,
  dv_target nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  dv_reason nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  load_dts datetime2(6) NOT NULL,
  dv_row binary(32) NOT NULL,
  dv_retried bit NULL,
  dv_retry_no bigint NULL
);
IF INDEXPROPERTY(OBJECT_ID(N'vault.reject_shop_products'), N'ix_reject_shop_products_32b70095', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_reject_shop_products_32b70095 ON vault.reject_shop_products (dv_row);
IF INDEXPROPERTY(OBJECT_ID(N'vault.reject_shop_products'), N'ix_reject_shop_products_b68fb652', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_reject_shop_products_b68fb652 ON vault.reject_shop_products (load_dts);

-- ==== reject_shop_orders ====

IF OBJECT_ID(N'vault.reject_shop_orders') IS NULL
CREATE TABLE vault.reject_shop_orders (
  order_no nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  customer_no nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  status nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  total decimal(12,2) NULL,
  changed_at datetime2(6) NULL,
  op nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  dv_target nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  dv_reason nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  load_dts datetime2(6) NOT NULL,
  dv_row binary(32) NOT NULL,
  dv_retried bit NULL,
  dv_retry_no bigint NULL
);
IF INDEXPROPERTY(OBJECT_ID(N'vault.reject_shop_orders'), N'ix_reject_shop_orders_4c304f16', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_reject_shop_orders_4c304f16 ON vault.reject_shop_orders (dv_row);
IF INDEXPROPERTY(OBJECT_ID(N'vault.reject_shop_orders'), N'ix_reject_shop_orders_d3ceea25', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_reject_shop_orders_d3ceea25 ON vault.reject_shop_orders (load_dts);

-- ==== reject_shop_order_lines ====

IF OBJECT_ID(N'vault.reject_shop_order_lines') IS NULL
CREATE TABLE vault.reject_shop_order_lines (
  order_no nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  sku nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NULL,
  quantity bigint NULL,
  unit_price decimal(12,2) NULL,
  dv_target nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  dv_reason nvarchar(max) COLLATE Latin1_General_100_BIN2_UTF8 NOT NULL,
  load_dts datetime2(6) NOT NULL,
  dv_row binary(32) NOT NULL,
  dv_retried bit NULL,
  dv_retry_no bigint NULL
);
IF INDEXPROPERTY(OBJECT_ID(N'vault.reject_shop_order_lines'), N'ix_reject_shop_order_lines_ae4ee2fd', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_reject_shop_order_lines_ae4ee2fd ON vault.reject_shop_order_lines (dv_row);
IF INDEXPROPERTY(OBJECT_ID(N'vault.reject_shop_order_lines'), N'ix_reject_shop_order_lines_8798cbaa', 'IndexID') IS NULL
CREATE NONCLUSTERED INDEX ix_reject_shop_order_lines_8798cbaa ON vault.reject_shop_order_lines (load_dts);

COMMIT TRANSACTION;

END TRY
BEGIN CATCH
  IF XACT_STATE() <> 0 ROLLBACK TRANSACTION;
  THROW;
END CATCH;
