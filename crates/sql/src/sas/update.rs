//! Changes to stored rows. PROC SQL has no UPDATE ... FROM, so a DATA step modifies the table in
//! place, and looks each row up in a hash object.

use super::condition::Values;
use super::data_step::DataStep;
use super::parse;
use super::proc_sql::ProcSql;
use super::program::Program;
use super::statement::{UNLESS_FAILED, fitted};
use super::tree::{Expr, Select, Source, Unsupported, call};
use super::words::{column, literal, variable};
use crate::dialect::Update;
use crate::query::{self, hanging, listed};

fn is_of(alias: &str, value: &Expr) -> bool {
    matches!(value, Expr::Column { alias: own, .. } if own == alias)
}

/// A test for equality, its side that reads only the row `t`, and its side that is a column of `n`.
fn key_test(condition: &Expr) -> Option<(&str, &Expr, &Expr)> {
    let (test @ ("=" | "same"), [left, right]) = condition.called() else { return None };
    let (own, key) = if is_of("n", left) { (right, left) } else { (left, right) };
    let is_own = own.any(&|part| is_of("t", part)) && !own.any(&|part| is_of("n", part));
    (is_own && is_of("n", key) && own.kind().length <= key.kind().length)
        .then_some((test, own, key))
}

impl Program<'_, '_> {
    /// The assignments and the WHERE clause of a statement that changes the rows `t` of a table.
    pub fn in_place(
        &mut self,
        table: &str,
        values: &[(String, String)],
        conditions: &[String],
    ) -> Result<(Vec<String>, String), Unsupported> {
        let rows = query::Select::from(format!("{table} t"))
            .column("dv_one", "1")
            .columns(values.to_vec());
        let mut select = self.bound(&rows.filters(conditions.to_vec()).text())?;
        let table = select.from[0].data_set().clone();
        self.work_out_beforehand(&mut select)?;
        if *select.from[0].data_set() != table {
            return Err(
                "a change that needs both a subquery and text worked out from the table".into()
            );
        }
        let mut sql = ProcSql::default();
        let set = select.columns[1..]
            .iter()
            .map(|(name, value)| Ok(format!("{} = {}", column(name), sql.value(value)?)));
        let set = set.collect::<Result<_, Unsupported>>()?;
        let filter = if conditions.is_empty() {
            String::new()
        } else {
            format!("\nwhere {}", sql.all(&select.filters)?)
        };
        self.index(sql);
        Ok((set, filter))
    }

    pub fn update(&mut self, update: &Update) -> Result<(), Unsupported> {
        let table = self.named(&parse::name(&update.table)?)?;
        let mut rows =
            query::Select::from(format!("{} t", update.table)).columns(update.set.clone());
        rows.from.extend(update.source.iter().map(|source| format!("CROSS JOIN {source} n")));
        let mut select = self.bound(&rows.filters(update.on.clone()).text())?;
        if update.source.is_none() && select.expressions().any(|it| it.has_subquery()) {
            let (set, filter) = self.in_place(&update.table, &update.set, &update.on)?;
            self.line(UNLESS_FAILED);
            self.sql(&format!("update {} as t\n{}{filter};", table.name, listed("set", &set)));
            return Ok(());
        }
        let mut step = DataStep::default();
        let source = select.from.drain(1..).next();
        let finding =
            source.map(|source| self.look_up(source, &mut select, &mut step)).transpose()?;
        step.lines.push(format!("modify {};", table.name));
        for (holder, value) in finding.iter().flatten() {
            step.assign(holder, value)?;
        }
        step.lines.extend(finding.map(|_| "if dv_changes.find() = 0;".into()));
        if !select.filters.is_empty() {
            let applies = step.all(&select.filters)?;
            step.lines.push(format!("if {applies};"));
        }
        // Every value is worked out from the row as it was.
        let mut setting = Vec::new();
        for (index, (name, value)) in select.columns.into_iter().enumerate() {
            let kind = table.column("", &name).ok_or_else(|| format!("the column {name}"))?.kind();
            let (holder, value) =
                (format!("dv_new_{}", index + 1), fitted(value, &name, kind, &table));
            step.declare(&holder, kind);
            step.assign(&holder, &value)?;
            setting.push(format!("{} = {holder};", variable(&name)));
        }
        step.lines.extend(setting.into_iter().chain(["replace;".into()]));
        self.line(UNLESS_FAILED);
        self.data_step(&table.name, &[], &[], &step);
        Ok(())
    }

    /// Loads the source into a hash object, and makes `select` read it from there. Gives the
    /// object's keys, each with its value for a row of the table.
    fn look_up(
        &mut self,
        source: Source,
        select: &mut Select,
        step: &mut DataStep,
    ) -> Result<Vec<(String, Expr)>, Unsupported> {
        let mut changes =
            Select { from: vec![Source { join: "from", ..source }], ..Select::default() };
        let mut finding = Vec::new();
        for condition in std::mem::take(&mut select.filters) {
            match key_test(&condition) {
                Some((test, own, key)) => {
                    let holder = format!("dv_find_{}", finding.len() + 1);
                    finding.push((holder.clone(), own.clone()));
                    changes.filters.extend(
                        (test == "=").then(|| call("not", [call("is_null", [key.clone()])])),
                    );
                    changes.columns.push((holder, key.clone()));
                }
                _ if condition.any(&|part| is_of("n", part)) => {
                    return Err("an update by more than equal keys".into());
                }
                _ => select.filters.push(condition),
            }
        }
        let mut read = vec![Expr::Number("1".into())];
        for value in select.expressions() {
            value.walk(&mut |part| {
                let reads_t = |it: &Expr| it.any(&|part| is_of("t", part));
                let is_constant =
                    matches!(part, Expr::Scalar(of) if !of.filters.iter().any(reads_t));
                if is_of("n", part) || is_constant {
                    let name = format!("dv_found_{}", read.len());
                    let found = Expr::Column { alias: "n".into(), name, kind: part.kind() };
                    read.push(std::mem::replace(part, found));
                }
                Ok::<bool, Unsupported>(false)
            })?;
        }
        changes.columns.extend(
            read.into_iter().enumerate().map(|(index, value)| (format!("dv_found_{index}"), value)),
        );
        let changes = self.store("changes", vec![changes])?;
        changes.columns.iter().for_each(|(name, kind)| step.declare(name, *kind));
        let names: Vec<&str> = changes.columns.iter().map(|(name, _)| name.as_str()).collect();
        let quoted =
            |names: &[&str]| names.iter().map(|name| literal(name)).collect::<Vec<_>>().join(", ");
        let (keys, values) = names.split_at(finding.len());
        let start = [
            format!("declare hash dv_changes (dataset: '{}');", changes.name),
            format!("dv_changes.definekey({});", quoted(keys)),
            format!("dv_changes.definedata({});", quoted(values)),
            "dv_changes.definedone();".into(),
            format!("call missing({});", values.join(", ")),
        ];
        step.lines.push(format!("if _n_ = 1 then do;\n  {}\nend;", hanging(&start.join("\n"))));
        Ok(finding)
    }
}
