with keys as (
  select table_oid, constraint_index, constraint_type, referenced_table, referenced_column_names,
    unnest(constraint_column_names) as column_name,
    generate_subscripts(constraint_column_names, 1) as key_position
  from duckdb_constraints()
  where constraint_type in ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY')
)
select c.schema_name as table_schema, c.table_name, c.column_name, c.column_index as ordinal_position,
  c.data_type, c.is_nullable, c.column_default, c.comment as column_comment, t.comment as table_comment,
  k.constraint_index as constraint_name, k.constraint_type, k.key_position,
  c.schema_name as referenced_table_schema, k.referenced_table as referenced_table_name,
  k.referenced_column_names[k.key_position] as referenced_column_name
from duckdb_columns() c
join duckdb_tables() t on t.table_oid = c.table_oid
left join keys k on k.table_oid = c.table_oid and k.column_name = c.column_name
where t.database_name = current_database()
order by 1, 2, 4
