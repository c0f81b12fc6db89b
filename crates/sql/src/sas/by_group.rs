//! What other platforms do with window functions: a sort, then a DATA step over its BY groups.

use std::rc::Rc;

use super::data_step::DataStep;
use super::program::Program;
use super::tree::{DataSet, Expr, Kind, Presence, Select, Unsupported};
use super::words::{is_plain, literal, variable};
use crate::query::{self, Order, Over, Rel, ascending};

type Stored = Result<Rc<DataSet>, Unsupported>;

/// Rows in the order of their groups.
struct Sorted {
    rows: Rc<DataSet>,
    /// The columns that it had before it was sorted.
    columns: Vec<(String, Kind)>,
    by: Vec<String>,
}

impl Sorted {
    fn read(&self) -> String {
        let by =
            if self.by.is_empty() { String::new() } else { format!(" by {};", self.by.join(" ")) };
        format!("set {};{by}", self.rows.name)
    }

    fn is_first(&self) -> String {
        self.by.last().map_or("_n_ = 1".into(), |last| format!("first.{last}"))
    }

    fn is_last(&self) -> Result<String, Unsupported> {
        Ok(format!("last.{}", self.by.last().ok_or("a total of one group")?))
    }
}

impl Program<'_, '_> {
    /// `select` ends with the group's keys and then the values to order by, one for each of `descends`.
    fn sort(
        &mut self,
        name: &str,
        mut select: Select,
        groups: usize,
        descends: &[bool],
    ) -> Result<Sorted, Unsupported> {
        let keys = select.columns.split_off(select.columns.len() - groups - descends.len());
        let columns = select
            .columns
            .iter()
            .map(|(name, value)| (name.clone(), value.kind().stored()))
            .collect();
        let mut order: Vec<(String, bool)> = Vec::new();
        let mut by = Vec::new();
        for (index, (_, value)) in keys.into_iter().enumerate() {
            let own = select.columns.iter().find(|(name, own)| {
                *own == value && is_plain(name) && !variable(name).starts_with('\'')
            });
            let name = own.map(|(name, _)| name.clone()).unwrap_or_else(|| {
                select.columns.push((format!("dv_by_{}", index + 1), value));
                format!("dv_by_{}", index + 1)
            });
            if !order.iter().any(|(known, _)| *known == name) {
                by.extend((index < groups).then(|| variable(&name)));
                order.push((name, index >= groups && descends[index - groups]));
            }
        }
        let select = self.simplified(name, select)?;
        Ok(Sorted {
            rows: self.store_simple(&format!("{name}_sorted"), &[select], &order)?,
            columns,
            by,
        })
    }

    fn sort_rel(
        &mut self,
        name: &str,
        from: &str,
        group: &[String],
        order: &[Order],
    ) -> Result<Sorted, Unsupported> {
        let keys = ascending(group).into_iter().chain(order.iter().cloned()).enumerate();
        let keys = keys.map(|(index, key)| (format!("dv_by_{index}"), key.by));
        let select = self.bound(
            &query::Select::from(format!("{from} w")).column("*", "w.*").columns(keys).text(),
        )?;
        self.sort(
            name,
            select,
            group.len(),
            &order.iter().map(|it| it.descending).collect::<Vec<_>>(),
        )
    }

    fn finish_groups(
        &mut self,
        name: &str,
        columns: Vec<(String, Kind)>,
        step: &DataStep,
    ) -> Rc<DataSet> {
        let made = DataSet { name: self.new_name(name), columns };
        let kept: Vec<String> = made.columns.iter().map(|(name, _)| variable(name)).collect();
        self.data_step(&made.name, &kept, &[], step);
        made.into()
    }

    pub fn first_of_each(
        &mut self,
        name: &str,
        from: &Rel,
        group: &[String],
        order: &[Order],
    ) -> Stored {
        let sorted = self.sort_rel(name, &from.name, group, order)?;
        let mut step = DataStep::default();
        step.lines = vec![sorted.read(), format!("if {};", sorted.is_first())];
        Ok(self.finish_groups(name, sorted.columns, &step))
    }

    /// One pass for each extra column. The next row's value is the previous one's in reverse order.
    pub fn window(
        &mut self,
        name: &str,
        from: &Rel,
        group: &[String],
        order: &[Order],
        extra: &[(String, Over)],
    ) -> Stored {
        let mut rows = self.readable(&from.name)?;
        for (added, over) in extra {
            let reversed = matches!(over, Over::Next(_));
            let order: Vec<Order> = order
                .iter()
                .map(|it| Order { by: it.by.clone(), descending: it.descending != reversed })
                .collect();
            self.define("dv_window", rows);
            let mut sorted = self.sort_rel(name, "dv_window", group, &order)?;
            let (read, is_first, target) = (sorted.read(), sorted.is_first(), variable(added));
            let mut step = DataStep::default();
            let mut kind = Kind::NUMBER.with(Presence::Always);
            step.lines = match over {
                Over::Position => vec![
                    read,
                    format!("if {is_first} then {target} = 0;"),
                    format!("{target} + 1;"),
                ],
                Over::Count => {
                    let is_last = sorted.is_last()?;
                    vec![
                        format!("do {target} = 1 by 1 until ({is_last});\n  {read}\nend;"),
                        format!("do until ({is_last});\n  {read}\n  output;\nend;"),
                    ]
                }
                Over::Highest(of) => {
                    let of = variable(&super::parse::name(of)?);
                    let keep = format!("if {is_first} or {of} > {target} then {target} = {of};");
                    vec![read, format!("retain {target};"), keep]
                }
                Over::Previous(of) | Over::Next(of) => {
                    let of = super::parse::name(of)?;
                    kind = sorted
                        .rows
                        .column("", &of)
                        .ok_or("an unknown column")?
                        .kind()
                        .with(Presence::MayBeNull);
                    vec![
                        read,
                        format!("{target} = lag({});", variable(&of)),
                        format!("if {is_first} then call missing({target});"),
                    ]
                }
            };
            step.declare(&target, kind);
            sorted.columns.push((added.clone(), kind));
            rows = self.finish_groups(name, sorted.columns, &step);
        }
        Ok(rows)
    }

    /// Hashes each group's texts in order, piece by piece, so that a set may have any size.
    pub fn digest_groups(&mut self, name: &str, mut select: Select) -> Stored {
        let totals = std::mem::take(&mut select.columns);
        let keys = std::mem::take(&mut select.group_by);
        let digest = totals.iter().find_map(|(target, value)| match value.called() {
            ("digest_of_all", [of, Expr::Text(between), Expr::Text(method), _]) => {
                Some((target, of, between, method))
            }
            _ => None,
        });
        let (target, of, between, method) = digest.ok_or("a digest of a group")?;
        select.columns = totals.iter().filter(|(_, value)| keys.contains(value)).cloned().collect();
        select.columns.push(("dv_piece".into(), of.clone()));
        select.columns.extend(keys.iter().chain([of]).map(|key| (String::new(), key.clone())));
        let sorted = self.sort(name, select, keys.len(), &[false])?;
        let mut step = DataStep::default();
        step.lines = vec![
            format!("dv_handle = hashing_init('{method}');"),
            format!(
                "do dv_pieces = 1 by 1 until ({});\n  {}\n  if dv_pieces > 1 then dv_code = hashing_part(dv_handle, {});\n  \
                 dv_code = hashing_part(dv_handle, trimn(dv_piece));\nend;",
                sorted.is_last()?,
                sorted.read(),
                literal(between),
            ),
        ];
        for (total, value) in totals.iter().filter(|(_, value)| value.is_aggregate()) {
            step.declare(total, value.kind());
            step.lines.push(match value.called().0 {
                _ if total == target => format!("{total} = upcase(hashing_term(dv_handle));"),
                "count" => format!("{total} = dv_pieces;"),
                other => return Err(format!("{other} beside a digest of a group")),
            });
        }
        let columns = totals.iter().map(|(name, value)| (name.clone(), value.kind().stored()));
        Ok(self.finish_groups(name, columns.collect(), &step))
    }
}
