show primary keys in database
->> show unique keys in database
->> show imported keys in database
->> with keys as (
  select "schema_name" as table_schema, "table_name" as table_name, "column_name" as column_name,
    "constraint_name" as constraint_name, 'PRIMARY KEY' as constraint_type,
    "key_sequence" as key_position, null as to_schema, null as to_table, null as to_column
  from $3
  union all
  select "schema_name", "table_name", "column_name", "constraint_name", 'UNIQUE', "key_sequence",
    null, null, null
  from $2
  union all
  select "fk_schema_name", "fk_table_name", "fk_column_name", "fk_name", 'FOREIGN KEY', "key_sequence",
    "pk_schema_name", "pk_table_name", "pk_column_name"
  from $1
)
select 'snowflake' as platform, c.table_schema, c.table_name, c.column_name, c.ordinal_position,
  c.data_type, c.character_maximum_length, c.numeric_precision, c.numeric_scale, c.is_nullable,
  c.is_identity, c.comment as column_comment, t.comment as table_comment,
  k.constraint_name, k.constraint_type, k.key_position, k.to_schema as referenced_table_schema,
  k.to_table as referenced_table_name, k.to_column as referenced_column_name
from information_schema.columns c
join information_schema.tables t on t.table_schema = c.table_schema and t.table_name = c.table_name
left join keys k on k.table_schema = c.table_schema and k.table_name = c.table_name
  and k.column_name = c.column_name
where t.table_type in ('BASE TABLE', 'EXTERNAL TABLE')
