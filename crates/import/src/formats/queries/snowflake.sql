-- Keys are not in this view. For those, import the result of get_ddl('database', 'NAME', true).
select 'snowflake' as platform, table_schema, table_name, column_name, ordinal_position, data_type,
  character_maximum_length, numeric_precision, numeric_scale, is_nullable, is_identity, comment
from information_schema.columns
where table_schema <> 'INFORMATION_SCHEMA'
