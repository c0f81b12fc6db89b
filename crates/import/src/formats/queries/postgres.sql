with keys as (
  select conrelid, conname, contype::text, conkey, confrelid, confkey
  from pg_constraint
  where contype in ('p', 'f') and conparentid = 0
  union all
  select indrelid, indexrelid::regclass::name, 'u',
    (string_to_array(indkey::text, ' ')::smallint[])[1:indnkeyatts], null, null
  from pg_index
  where indisunique and not indisprimary and indpred is null and indexprs is null
)
select 'postgres' as platform, c.table_schema, c.table_name, c.column_name, c.ordinal_position,
  case when c.data_type = 'USER-DEFINED' then c.udt_name else c.data_type end as data_type,
  c.character_maximum_length, c.numeric_precision, c.numeric_scale,
  c.is_nullable, c.is_identity, c.column_default,
  col_description(t.oid, c.ordinal_position::int) as column_comment,
  obj_description(t.oid, 'pg_class') as table_comment,
  k.conname as constraint_name, k.contype as constraint_type,
  array_position(k.conkey, c.ordinal_position::smallint) as key_position,
  r.table_schema as referenced_table_schema, r.table_name as referenced_table_name,
  r.column_name as referenced_column_name
from information_schema.columns c
join pg_class t on t.oid = format('%I.%I', c.table_schema, c.table_name)::regclass
left join keys k on k.conrelid = t.oid and c.ordinal_position = any (k.conkey)
left join lateral (
  select n.nspname as table_schema, o.relname as table_name, a.attname as column_name
  from pg_class o
  join pg_namespace n on n.oid = o.relnamespace
  join pg_attribute a on a.attrelid = o.oid
  where o.oid = k.confrelid
    and a.attnum = k.confkey[array_position(k.conkey, c.ordinal_position::smallint)]
) r on true
where t.relkind in ('r', 'p') and not t.relispartition
  and c.table_schema not in ('pg_catalog', 'information_schema')
order by 2, 3, 5
