with keys (table_name, column_name, name, type, position, to_table, to_column) as (
  select t.name, c.name, '', 'PRIMARY KEY', c.pk, null, null
  from sqlite_master t join pragma_table_info(t.name) c
  where t.type = 'table' and c.pk > 0
  union all
  select t.name, c.name, i.name, 'UNIQUE', c.seqno, null, null
  from sqlite_master t join pragma_index_list(t.name) i join pragma_index_info(i.name) c
  where t.type = 'table' and i."unique" and i.origin <> 'pk' and not i.partial
    and not exists (select 1 from pragma_index_info(i.name) e where e.name is null)
  union all
  select t.name, f."from", f.id, 'FOREIGN KEY', f.seq, f."table", f."to"
  from sqlite_master t join pragma_foreign_key_list(t.name) f
  where t.type = 'table'
)
select 'sqlite' as platform, t.name as table_name, c.name as column_name, c.cid as ordinal_position,
  c.type as data_type, not c."notnull" as is_nullable,
  k.name as constraint_name, k.type as constraint_type, k.position as key_position,
  k.to_table as referenced_table_name, k.to_column as referenced_column_name
from sqlite_master t
join pragma_table_xinfo(t.name) c
left join keys k on k.table_name = t.name and k.column_name = c.name collate nocase
where t.type = 'table' and c.hidden <> 1 and t.name not like 'sqlite\_%' escape '\'
