-- Put your dataset's name in place of DATASET.
select 'bigquery' as platform, table_schema, table_name, column_name, ordinal_position, data_type,
  is_nullable
from DATASET.INFORMATION_SCHEMA.COLUMNS
where is_hidden = 'NO'
