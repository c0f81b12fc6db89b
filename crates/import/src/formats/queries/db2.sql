select rtrim(c.tabschema) as table_schema, c.tabname, c.colname, c.colno, c.typename,
  c.length as character_maximum_length, c.length as numeric_precision, c.scale as numeric_scale,
  c.nulls, c.identity as is_identity, c.remarks,
  k.constname as constraint_name, n.type as constraint_type, k.colseq as key_position,
  r.tabschema as referenced_table_schema, r.tabname as referenced_table_name,
  r.colname as referenced_column_name
from syscat.columns c
join syscat.tables t on t.tabschema = c.tabschema and t.tabname = c.tabname
left join syscat.keycoluse k on k.tabschema = c.tabschema and k.tabname = c.tabname
  and k.colname = c.colname
left join syscat.tabconst n on n.tabschema = k.tabschema and n.tabname = k.tabname
  and n.constname = k.constname
left join syscat.references f on f.tabschema = k.tabschema and f.tabname = k.tabname
  and f.constname = k.constname
left join syscat.keycoluse r on r.tabschema = f.reftabschema and r.tabname = f.reftabname
  and r.constname = f.refkeyname and r.colseq = k.colseq
where t.type = 'T' and c.tabschema not like 'SYS%'
