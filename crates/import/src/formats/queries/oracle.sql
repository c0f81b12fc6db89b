select 'oracle' as platform, user as table_schema, c.table_name, c.column_name, c.column_id,
  c.data_type, c.char_length, c.data_precision, c.data_scale, c.nullable, c.identity_column, m.comments,
  k.constraint_name, n.constraint_type, k.position as key_position,
  r.table_name as referenced_table_name, r.column_name as referenced_column_name
from user_tab_columns c
join user_tables t on t.table_name = c.table_name
left join user_col_comments m on m.table_name = c.table_name and m.column_name = c.column_name
left join user_cons_columns k on k.table_name = c.table_name and k.column_name = c.column_name
  and k.position is not null
left join user_constraints n on n.constraint_name = k.constraint_name
left join user_cons_columns r on r.constraint_name = n.r_constraint_name and r.position = k.position
where t.temporary = 'N'
