-- For the current catalog of Unity Catalog.
select 'databricks' as platform, c.table_schema, c.table_name, c.column_name, c.ordinal_position,
  c.full_data_type, c.is_nullable, c.comment as column_comment, t.comment as table_comment,
  k.constraint_name, n.constraint_type, k.ordinal_position as key_position,
  r.table_schema as referenced_table_schema, r.table_name as referenced_table_name,
  r.column_name as referenced_column_name
from information_schema.columns c
join information_schema.tables t on t.table_schema = c.table_schema and t.table_name = c.table_name
left join information_schema.key_column_usage k on k.table_schema = c.table_schema
  and k.table_name = c.table_name and k.column_name = c.column_name
left join information_schema.table_constraints n on n.constraint_schema = k.constraint_schema
  and n.constraint_name = k.constraint_name
left join information_schema.referential_constraints f on f.constraint_schema = k.constraint_schema
  and f.constraint_name = k.constraint_name
left join information_schema.key_column_usage r on r.constraint_schema = f.unique_constraint_schema
  and r.constraint_name = f.unique_constraint_name
  and r.ordinal_position = k.position_in_unique_constraint
where c.table_schema <> 'information_schema' and t.table_type not like '%VIEW'
