//! Splits a select into what PROC SQL does well, which is joining and grouping, and DATA steps for
//! all text that is worked out.

use std::rc::Rc;

use super::condition::Values;
use super::data_step::DataStep;
use super::proc_sql::ProcSql;
use super::program::Program;
use super::tree::{DataSet, Expr, Kind, Rows, Select, Unsupported, call};
use super::words::{column, variable};

type Stored = Result<Rc<DataSet>, Unsupported>;

/// Values that a step before works out, each under a name of its own.
#[derive(Default)]
struct Inputs(Vec<(String, Expr)>);

impl Inputs {
    /// Gives the column of `b` that will hold the value.
    fn add(&mut self, value: &Expr) -> Expr {
        let index = self.0.iter().position(|(_, known)| known == value).unwrap_or_else(|| {
            let is_free =
                |name: &str| !self.0.iter().any(|(known, _)| known.eq_ignore_ascii_case(name));
            let name = match value {
                Expr::Column { name, .. } if is_free(name) && !name.starts_with("dv_in_") => {
                    name.clone()
                }
                _ => format!("dv_in_{}", self.0.len() + 1),
            };
            self.0.push((name, value.clone()));
            self.0.len() - 1
        });
        Expr::Column {
            alias: "b".into(),
            name: self.0[index].0.clone(),
            kind: value.kind().stored(),
        }
    }

    /// Replaces each outermost part that `takes` accepts by its column.
    fn take(&mut self, value: &mut Expr, takes: impl Fn(&Expr) -> bool) -> Result<(), Unsupported> {
        value.walk(&mut |part| {
            let is_taken = takes(part);
            if is_taken {
                *part = self.add(part);
            }
            Ok(is_taken)
        })
    }
}

impl Program<'_, '_> {
    /// A data set with the rows of all the selects.
    pub fn store(&mut self, name: &str, selects: Vec<Select>) -> Stored {
        let selects: Vec<Select> =
            selects.into_iter().map(|it| self.simplified(name, it)).collect::<Result<_, _>>()?;
        if let [only] = &selects[..]
            && let Some(whole) = only
                .whole()
                .filter(|it| it.name.starts_with("work.") && it.select().columns == only.columns)
        {
            return Ok(whole.clone());
        }
        self.store_simple(name, &selects, &[])
    }

    /// `order` holds columns, each with whether it descends.
    pub fn store_simple(
        &mut self,
        name: &str,
        selects: &[Select],
        order: &[(String, bool)],
    ) -> Stored {
        let kind =
            |index: usize| selects.iter().map(|it| it.columns[index].1.kind()).reduce(Kind::or);
        let columns = selects[0].columns.iter().enumerate();
        let columns =
            columns.filter_map(|(index, (name, _))| Some((name.clone(), kind(index)?.stored())));
        let made = DataSet { name: self.new_name(name), columns: columns.collect() };
        self.create(&made, selects, order, &[])?;
        Ok(made.into())
    }

    pub fn create(
        &mut self,
        made: &DataSet,
        selects: &[Select],
        order: &[(String, bool)],
        formats: &[Option<String>],
    ) -> Result<(), Unsupported> {
        let mut sql = ProcSql::default();
        let mut texts = Vec::new();
        for select in selects {
            let mut select = select.clone();
            let mut attributes = Vec::new();
            for (index, ((name, value), (wanted, kind))) in
                select.columns.iter_mut().zip(&made.columns).enumerate()
            {
                let has_length =
                    matches!(value, Expr::Column { kind: own, .. } if own.length == kind.length);
                let length = kind
                    .length
                    .filter(|_| !has_length || self.reads_staged(&select.from))
                    .map(|it| format!(" length={it}"));
                let format =
                    formats.get(index).and_then(|it| Some(format!(" format={}", it.as_ref()?)));
                attributes.push(length.unwrap_or_default() + &format.unwrap_or_default());
                name.clone_from(wanted);
                if let Expr::Null(own) = value {
                    *own = *kind;
                }
            }
            texts.push(sql.select(&select, &attributes)?);
        }
        let mut text = texts.join("\nunion all\n");
        if !order.is_empty() {
            let by = |(name, descends): &(String, bool)| {
                column(name) + if *descends { " desc" } else { "" }
            };
            text += &format!(
                "\n{}",
                crate::query::listed("order by", &order.iter().map(by).collect::<Vec<_>>())
            );
        }
        self.index(sql);
        let kind = if self.makes_views() { "view" } else { "table" };
        self.sql(&format!("create {kind} {} as\n{text};", made.name));
        Ok(())
    }

    /// A select that gives the same rows, and that PROC SQL can run as it stands.
    pub fn simplified(&mut self, name: &str, mut select: Select) -> Result<Select, Unsupported> {
        let has_totals = select.columns.iter().any(|(_, value)| value.any(&Expr::is_aggregate));
        if has_totals || !select.group_by.is_empty() || !select.having.is_empty() {
            select = self.grouped(name, select)?;
        }
        let is_late = |filter: &Expr| filter.needs_data_step() && !filter.has_subquery();
        let (mut late, early): (Vec<Expr>, Vec<Expr>) = select.filters.drain(..).partition(is_late);
        select.filters = early;
        if late.is_empty() && !select.columns.iter().any(|(_, value)| value.needs_data_step()) {
            self.work_out_beforehand(&mut select)?;
            return Ok(select);
        }
        let (mut columns, distinct) =
            (std::mem::take(&mut select.columns), std::mem::take(&mut select.distinct));
        let mut values = columns.iter().map(|(_, value)| value);
        let rows = match select
            .whole()
            .filter(|_| !self.reads_staged(&select.from) && !values.any(Expr::has_subquery))
        {
            Some(whole) => whole.clone(),
            None => {
                let mut inputs = Inputs::default();
                inputs.add(&Expr::Number("1".into()));
                for value in columns.iter_mut().map(|(_, value)| value).chain(&mut late) {
                    let is_whole =
                        value.has_subquery() && !value.needs_data_step() && !value.is_condition();
                    inputs.take(value, |part| {
                        is_whole || matches!(part, Expr::Column { .. } | Expr::Scalar(_))
                    })?;
                }
                select.columns = inputs.0;
                if select.columns.len() > 1 {
                    select.columns.remove(0);
                }
                self.store(name, vec![select])?
            }
        };
        Ok(Select { distinct, ..self.work_out(name, &rows, &late, &columns)?.select() })
    }

    /// A DATA step that gives these columns for the rows that pass the filters.
    fn work_out(
        &mut self,
        name: &str,
        rows: &DataSet,
        filters: &[Expr],
        columns: &[(String, Expr)],
    ) -> Stored {
        let mut step = DataStep::default();
        if !filters.is_empty() {
            let passes = step.all(filters)?;
            step.lines.push(format!("if {passes};"));
        }
        let (mut kept, mut renamed) = (Vec::new(), Vec::new());
        for (index, (name, value)) in columns.iter().enumerate() {
            let mut target = variable(name);
            if !matches!(value, Expr::Column { name: own, .. } if own == name) {
                if rows.column("", name).is_some() {
                    renamed.push(format!("dv_out_{} = {target}", index + 1));
                    target = format!("dv_out_{}", index + 1);
                }
                step.declare(&target, value.kind());
                step.assign(&target, value)?;
            }
            kept.push(target);
        }
        step.lines.insert(0, format!("set {};", rows.name));
        let columns = columns.iter().map(|(name, value)| (name.clone(), value.kind().stored()));
        let made = DataSet { name: self.new_name(name), columns: columns.collect() };
        self.data_step(&made.name, &kept, &renamed, &step);
        Ok(made.into())
    }

    /// Gives each source the text that joins and subqueries need of its rows, as further columns.
    pub fn work_out_beforehand(&mut self, select: &mut Select) -> Result<(), Unsupported> {
        for index in 0..select.from.len() {
            let (alias, rows) =
                (select.from[index].alias.clone(), select.from[index].data_set().clone());
            let mut columns = rows.select().columns;
            let own = columns.len();
            take_text_of(&alias, select, &mut columns)?;
            if columns.len() > own {
                if select.from[index].join == "left join" {
                    return Err("text that is worked out from an outer join".into());
                }
                select.from[index].rows =
                    Rows::Bound(self.work_out("matched", &rows, &[], &columns)?);
            }
        }
        select.expressions().try_for_each(|value| {
            value.walk(&mut |part| match part {
                Expr::Exists(nested) | Expr::Scalar(nested) => {
                    self.work_out_beforehand(nested).map(|()| true)
                }
                _ => Ok(false),
            })
        })
    }

    /// Stores each group's keys and totals, and gives the select that reads them. No total is then
    /// merged back into rows, as PROC SQL would otherwise do.
    fn grouped(&mut self, name: &str, mut select: Select) -> Result<Select, Unsupported> {
        let (mut totals, keys) = (Inputs::default(), std::mem::take(&mut select.group_by));
        keys.iter().for_each(|key| drop(totals.add(key)));
        let (mut columns, mut having) =
            (std::mem::take(&mut select.columns), std::mem::take(&mut select.having));
        for value in columns.iter_mut().map(|(_, value)| value).chain(&mut having) {
            totals.take(value, |part| part.is_aggregate() || keys.contains(part))?;
        }
        if !totals.0.iter().any(|(_, value)| value.is_aggregate()) {
            totals.add(&call("count", []));
        }
        let distinct = std::mem::take(&mut select.distinct);
        let is_simple = |value: &Expr| {
            matches!(value, Expr::Column { .. })
                || (value.is_aggregate()
                    && value.called().0 != "digest_of_all"
                    && !value.needs_data_step())
        };
        if !totals.0.iter().all(|(_, value)| is_simple(value))
            || select.filters.iter().any(Expr::needs_data_step)
        {
            let mut inputs = Inputs::default();
            inputs.add(&Expr::Number("1".into()));
            for (_, value) in &mut totals.0 {
                match value {
                    total if total.is_aggregate() => {
                        if let Expr::Call(_, arguments) = total {
                            arguments.iter_mut().take(1).for_each(|it| *it = inputs.add(it));
                        }
                    }
                    key => *key = inputs.add(key),
                }
            }
            select.columns = inputs.0;
            select = self.store(name, vec![select])?.select();
        }
        select.columns = totals.0;
        select.group_by = select
            .columns
            .iter()
            .map(|(_, value)| value.clone())
            .filter(|it| !it.is_aggregate())
            .collect();
        let groups =
            match select.columns.iter().any(|(_, value)| value.called().0 == "digest_of_all") {
                true => self.digest_groups(name, select)?,
                false => {
                    self.work_out_beforehand(&mut select)?;
                    self.store_simple(name, &[select], &[])?
                }
            };
        Ok(Select { distinct, columns, filters: having, ..groups.select() })
    }
}

/// Replaces the text that is worked out from `alias` alone by columns, which it adds to `columns`.
fn take_text_of(
    alias: &str,
    select: &mut Select,
    columns: &mut Vec<(String, Expr)>,
) -> Result<(), Unsupported> {
    let is_other = |part: &Expr| {
        matches!(part, Expr::Column { alias: own, .. } if own != alias) || part.is_aggregate()
    };
    select.expressions().try_for_each(|value| {
        value.walk(&mut |part| {
            if let Expr::Exists(nested) | Expr::Scalar(nested) = part {
                return take_text_of(alias, nested, columns).map(|()| true);
            }
            let is_taken = !part.is_condition()
                && part.needs_data_step()
                && !part.has_subquery()
                && !part.any(&is_other);
            if is_taken {
                let index =
                    columns.iter().position(|(_, known)| known == part).unwrap_or_else(|| {
                        columns.push((format!("dv_text_{}", columns.len() + 1), part.clone()));
                        columns.len() - 1
                    });
                *part = Expr::Column {
                    alias: alias.into(),
                    name: columns[index].0.clone(),
                    kind: part.kind().stored(),
                };
            }
            Ok(is_taken)
        })
    })
}
