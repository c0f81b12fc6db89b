select c.table_schema, c.table_name, c.column_name, c.ordinal_position, c.column_type,
  c.is_nullable, c.extra, c.column_comment, t.table_comment,
  k.constraint_name, n.constraint_type, k.ordinal_position as key_position,
  k.referenced_table_schema, k.referenced_table_name, k.referenced_column_name
from information_schema.columns c
join information_schema.tables t on t.table_schema = c.table_schema and t.table_name = c.table_name
left join information_schema.key_column_usage k on k.table_schema = c.table_schema
  and k.table_name = c.table_name and k.column_name = c.column_name
left join information_schema.table_constraints n on n.table_schema = k.table_schema
  and n.table_name = k.table_name and n.constraint_name = k.constraint_name
where t.table_type = 'BASE TABLE' and c.table_schema = database()
