with keys as (
  select i.object_id, k.column_id, i.name as constraint_name,
    case when i.is_primary_key = 1 then 'PRIMARY KEY' else 'UNIQUE' end as constraint_type,
    k.key_ordinal as key_position, null as to_table, null as to_column
  from sys.indexes i
  join sys.index_columns k on k.object_id = i.object_id and k.index_id = i.index_id
  where i.is_unique = 1 and i.has_filter = 0 and k.key_ordinal > 0
  union all
  select parent_object_id, parent_column_id, object_name(constraint_object_id), 'FOREIGN KEY',
    constraint_column_id, referenced_object_id, referenced_column_id
  from sys.foreign_key_columns
)
select 'sqlserver' as platform, c.TABLE_SCHEMA, c.TABLE_NAME, c.COLUMN_NAME, c.ORDINAL_POSITION,
  c.DATA_TYPE, c.CHARACTER_MAXIMUM_LENGTH, c.NUMERIC_PRECISION, c.NUMERIC_SCALE, c.IS_NULLABLE,
  s.is_identity, k.constraint_name, k.constraint_type, k.key_position,
  object_schema_name(k.to_table) as referenced_table_schema,
  object_name(k.to_table) as referenced_table_name,
  col_name(k.to_table, k.to_column) as referenced_column_name
from INFORMATION_SCHEMA.COLUMNS c
join sys.tables t on t.name = c.TABLE_NAME and t.schema_id = schema_id(c.TABLE_SCHEMA)
join sys.columns s on s.object_id = t.object_id and s.name = c.COLUMN_NAME
left join keys k on k.object_id = t.object_id and k.column_id = s.column_id
where t.is_ms_shipped = 0
