-- Put your dataset's name in place of each DATASET.
with targets as (
  select distinct constraint_name, table_schema, table_name
  from DATASET.INFORMATION_SCHEMA.CONSTRAINT_COLUMN_USAGE
)
select 'bigquery' as platform, c.table_schema, c.table_name, c.column_name, c.ordinal_position,
  c.data_type, c.is_nullable, p.description, k.constraint_name, n.constraint_type,
  coalesce(k.position_in_unique_constraint, k.ordinal_position) as key_position,
  r.table_schema as referenced_table_schema, r.table_name as referenced_table_name
from DATASET.INFORMATION_SCHEMA.COLUMNS c
join DATASET.INFORMATION_SCHEMA.TABLES t on t.table_name = c.table_name
left join DATASET.INFORMATION_SCHEMA.COLUMN_FIELD_PATHS p on p.table_name = c.table_name
  and p.field_path = c.column_name
left join DATASET.INFORMATION_SCHEMA.KEY_COLUMN_USAGE k on k.table_name = c.table_name
  and k.column_name = c.column_name
left join DATASET.INFORMATION_SCHEMA.TABLE_CONSTRAINTS n on n.table_name = k.table_name
  and n.constraint_name = k.constraint_name
left join targets r on r.constraint_name = n.constraint_name and n.constraint_type = 'FOREIGN KEY'
where c.is_hidden = 'NO' and t.table_type not like '%VIEW'
