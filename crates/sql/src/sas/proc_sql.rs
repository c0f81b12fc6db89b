//! A bound select that builds no text, as PROC SQL.

use super::condition::Values;
use super::tree::{Expr, Kind, Select, Unsupported};
use super::words::{column, is_plain, literal, missing};
use crate::query::{bracketed, listed};

#[derive(Default)]
pub struct ProcSql {
    /// The data sets that a subquery searches for each row, and by which column.
    pub searched: Vec<(String, String)>,
}

impl ProcSql {
    /// `attributes` gives what follows each column's name.
    pub fn select(
        &mut self,
        select: &Select,
        attributes: &[String],
    ) -> Result<String, Unsupported> {
        let mut columns = Vec::new();
        for (index, (name, value)) in select.columns.iter().enumerate() {
            let mut text = self.value(value)?;
            if let Some(attributes) = attributes.get(index) {
                if !matches!(value, Expr::Column { name: own, .. } if own == name) {
                    text += &format!(" as {}", column(name));
                }
                text += attributes;
            }
            columns.push(text);
        }
        let mut lines =
            vec![listed(if select.distinct { "select distinct" } else { "select" }, &columns)];
        for source in &select.from {
            let on = if source.on.is_empty() {
                String::new()
            } else {
                format!(" on {}", self.all(&source.on)?)
            };
            lines.push(format!(
                "{} {} as {}{on}",
                source.join,
                source.data_set().name,
                source.alias
            ));
        }
        if !select.filters.is_empty() {
            lines.push(format!("where {}", self.all(&select.filters)?));
        }
        if !select.group_by.is_empty() {
            let keys: Vec<String> =
                select.group_by.iter().map(|it| self.value(it)).collect::<Result<_, _>>()?;
            lines.push(listed("group by", &keys));
        }
        Ok(lines.join("\n"))
    }

    fn nested(&mut self, select: &Select) -> Result<String, Unsupported> {
        let text = self.select(select, &[])?;
        Ok(if text.len() < 90 {
            format!("({})", text.replace('\n', " "))
        } else {
            bracketed(&text)
        })
    }

    fn note_search(&mut self, select: &Select) {
        let source = &select.from[0];
        let searched = select.filters.iter().find_map(|filter| match filter.called() {
            ("=", [Expr::Column { alias, name, .. }, Expr::Column { .. }])
                if *alias == source.alias =>
            {
                Some(name)
            }
            ("=", [Expr::Column { .. }, Expr::Column { alias, name, .. }])
                if *alias == source.alias =>
            {
                Some(name)
            }
            _ => None,
        });
        let searched = searched.filter(|name| is_plain(name));
        self.searched.extend(searched.map(|name| (source.data_set().name.clone(), column(name))));
    }

    /// A NULL that is no cast has the kind of the values beside it.
    fn value_as(&mut self, value: &Expr, kind: Kind) -> Result<String, Unsupported> {
        if matches!(value, Expr::Null(_)) { Ok(missing(kind).into()) } else { self.value(value) }
    }
}

impl Values for ProcSql {
    fn value(&mut self, value: &Expr) -> Result<String, Unsupported> {
        let (name, arguments) = match value {
            Expr::Null(kind) => return Ok(missing(*kind).into()),
            Expr::Number(digits) => return Ok(digits.clone()),
            Expr::Text(text) => return Ok(literal(text)),
            Expr::Column { alias, name, .. } => return Ok(format!("{alias}.{}", column(name))),
            Expr::Scalar(select) => return self.nested(select),
            Expr::Exists(select) => {
                self.note_search(select);
                return Ok(format!("exists {}", self.nested(select)?));
            }
            _ => value.called(),
        };
        let kind = value.kind();
        Ok(match (name, arguments) {
            ("count", []) => "count(*)".into(),
            ("count_distinct", [of]) => format!("count(distinct {})", self.value(of)?),
            ("min" | "max" | "sum", [of]) => format!("{name}({})", self.value(of)?),
            ("nullif", [of, Expr::Text(empty)]) if empty.is_empty() => self.value(of)?,
            ("nullif", [of, other]) => {
                let (of, other) = (self.value(of)?, self.value(other)?);
                format!("case when {of} = {other} then {} else {of} end", missing(kind))
            }
            ("coalesce", _) => {
                let values: Vec<String> =
                    arguments.iter().map(|it| self.value_as(it, kind)).collect::<Result<_, _>>()?;
                format!("coalesce({})", values.join(", "))
            }
            ("case", [pairs @ .., last]) => {
                let mut parts = Vec::new();
                for pair in pairs.chunks(2) {
                    parts.push(format!(
                        "when {} then {}",
                        self.condition(&pair[0], true)?,
                        self.value_as(&pair[1], kind)?
                    ));
                }
                parts.push(format!("else {} end", self.value_as(last, kind)?));
                format!("case {}", crate::query::wrapped(&parts, " "))
            }
            _ => self.calculated(name, arguments)?,
        })
    }
}
