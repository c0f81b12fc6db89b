//! Finds the data set and the column behind each name in a select.

use std::rc::Rc;

use vaultwright_model::DataType;

use super::program::Program;
use super::tree::{DataSet, Expr, Kind, Presence, Rows, Select, Unsupported, call};
use super::words::kind_of_type;

/// A data set that is in reach, under the alias written and the one that no outer select has.
struct InReach {
    written: String,
    alias: String,
    data_set: Rc<DataSet>,
    is_optional: bool,
}

impl Program<'_, '_> {
    pub fn bound(&mut self, sql: &str) -> Result<Select, Unsupported> {
        let mut select = super::parse::select(sql)?;
        self.bind(&mut select, &mut Vec::new())?;
        Ok(select)
    }

    fn bind(&mut self, select: &mut Select, reach: &mut Vec<InReach>) -> Result<(), Unsupported> {
        let outer = reach.len();
        if select.from.is_empty() {
            select.from = Self::one_row().select().from;
            select.from[0].alias = "one".into();
        }
        for source in &mut select.from {
            let data_set = match &mut source.rows {
                Rows::Named(name) => self.readable(name)?,
                Rows::Bound(data_set) => data_set.clone(),
                Rows::Nested(nested) => {
                    nested.iter_mut().try_for_each(|it| self.bind(it, &mut Vec::new()))?;
                    self.store("nested", std::mem::take(nested))?
                }
            };
            let written = source.alias.clone();
            while reach.iter().any(|it| it.alias == source.alias) {
                source.alias.push('_');
            }
            source.rows = Rows::Bound(data_set.clone());
            reach.push(InReach {
                written,
                alias: source.alias.clone(),
                data_set,
                is_optional: source.join == "left join",
            });
        }
        if let Some(all) = select.columns.iter().position(|(name, value)| {
            name == "*"
                && select.from[0].data_set().column("", name).is_none()
                && matches!(value, Expr::Column { .. })
        }) {
            let column = |(name, kind): &(String, Kind)| {
                (
                    name.clone(),
                    Expr::Column {
                        alias: reach[outer].written.clone(),
                        name: name.clone(),
                        kind: *kind,
                    },
                )
            };
            select.columns.splice(all..=all, reach[outer].data_set.columns.iter().map(column));
        }
        select.expressions().try_for_each(|value| self.bind_value(value, reach))?;
        reach.truncate(outer);
        Ok(())
    }

    fn bind_value(
        &mut self,
        value: &mut Expr,
        reach: &mut Vec<InReach>,
    ) -> Result<(), Unsupported> {
        match value {
            Expr::Column { alias, name, .. } => {
                let mut candidates =
                    reach.iter().rev().filter(|it| alias.is_empty() || it.written == *alias);
                let found = candidates
                    .find_map(|it| Some((it.data_set.column(&it.alias, name)?, it.is_optional)));
                let (mut column, is_optional) =
                    found.ok_or_else(|| format!("the column {alias}.{name}"))?;
                if let (Expr::Column { kind, .. }, true) = (&mut column, is_optional) {
                    kind.presence = Presence::MayBeNull;
                }
                *value = column;
            }
            Expr::Call(_, arguments) => {
                arguments.iter_mut().try_for_each(|it| self.bind_value(it, reach))?
            }
            Expr::Cast(of, data_type) => {
                self.bind_value(of, reach)?;
                *value = converted(std::mem::replace(of, Expr::Null(Kind::NUMBER)), *data_type)?;
            }
            // PROC SQL would merge a group's totals back into its rows.
            Expr::Exists(select) | Expr::Scalar(select)
                if !select.group_by.is_empty() || !select.having.is_empty() =>
            {
                self.bind(select, &mut Vec::new())?;
                **select = self.store("groups", vec![std::mem::take(select)])?.select();
                select.columns.truncate(1);
                self.bind(select, reach)?;
            }
            Expr::Exists(select) | Expr::Scalar(select) => self.bind(select, reach)?,
            Expr::Null(_) | Expr::Number(_) | Expr::Text(_) => {}
        }
        Ok(())
    }
}

fn converted(value: Expr, wanted: DataType) -> Result<Expr, Unsupported> {
    let number = |digits: &str| Expr::Number(digits.into());
    Ok(match (value.kind().length.is_some(), wanted) {
        _ if matches!(value, Expr::Null(_)) => Expr::Null(kind_of_type(wanted)),
        (true, DataType::Text(_) | DataType::Json) => value,
        (true, DataType::Uuid) => call("lower", [value]),
        (true, DataType::Integer | DataType::Decimal { .. }) => {
            converted(call("number", [value]), wanted)?
        }
        (true, DataType::Date) => call("point_in_time", [value, number("0")]),
        (true, DataType::Timestamp) => call("point_in_time", [value, number("1")]),
        (false, DataType::Text(_)) => {
            call("formatted", [value, Expr::Text("best32.".into()), number("32")])
        }
        (false, DataType::Decimal { scale, .. }) => {
            call("round", [value, number(&format!("1e-{scale}"))])
        }
        (false, _) if kind_of_type(wanted).length.is_none() => value,
        _ => return Err(format!("a conversion to {wanted}")),
    })
}
