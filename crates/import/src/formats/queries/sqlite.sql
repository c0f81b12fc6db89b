select t.name as table_name, c.name as column_name, c.cid as ordinal_position, c.type as data_type,
  not c."notnull" as is_nullable, 'primary' as constraint_name,
  case when c.pk > 0 then 'PRIMARY KEY' end as constraint_type, c.pk as key_position,
  null as referenced_table_name, null as referenced_column_name
from sqlite_master t join pragma_table_info(t.name) c
where t.type = 'table' and t.name not like 'sqlite\_%' escape '\'
union all
select t.name, c.name, c.cid, c.type, not c."notnull", f.id, 'FOREIGN KEY', f.seq, f."table", f."to"
from sqlite_master t join pragma_table_info(t.name) c join pragma_foreign_key_list(t.name) f
where t.type = 'table' and f."from" = c.name
