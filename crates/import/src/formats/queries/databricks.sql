select 'databricks' as platform, table_schema, table_name, column_name, ordinal_position,
  full_data_type, is_nullable, comment
from information_schema.columns
where table_schema <> 'information_schema'
