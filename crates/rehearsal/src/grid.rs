//! Rows to look at.

use serde::{Deserialize, Serialize};
use vaultwright_model::Slot;
use vaultwright_plan::{Role, Table};

use crate::engine::{at, is_delivered, literal, name_of, text};
use crate::steps::gone;
use crate::{Cells, Engine, Fault, Rehearsal};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// Bytes are in hex.
    pub cells: Cells,
    /// Before the rows were cut to the number that was asked for.
    pub total: usize,
    /// How many of the rows, which come first, the step added.
    pub new: usize,
}

impl<E: Engine> Rehearsal<E> {
    /// The result of a user's query. Anything but one query is refused, so it changes nothing.
    pub async fn query(&self, step: usize, query: &str, most: usize) -> Result<Grid, Fault> {
        self.visit(step).await?;
        let result = format!("query({})", literal(query));
        let describe = format!("SELECT column_name, column_type FROM (DESCRIBE FROM {result})");
        let columns = self.engine.run(&describe).await.map_err(|message| {
            // The engine goes on to quote the statement, which is ours and not the user's.
            message.split("\n\nLINE ").next().unwrap_or_default().to_owned()
        })?;
        let value = |(position, column)| match text(column, 1) {
            "BLOB" => format!("hex(#{position})"),
            _ => format!("CAST(#{position} AS varchar)"),
        };
        let values: Vec<String> = (1..).zip(&columns).map(value).collect();
        let select = format!("SELECT {} FROM {result} LIMIT {most}", values.join(", "));
        let rows = self.engine.run(&select).await?;
        let mut total = rows.len();
        if total == most {
            let count = format!("SELECT CAST(count(*) AS varchar) FROM {result}");
            total = text(&self.engine.run(&count).await?[0], 0).parse().unwrap_or(most);
        }
        let names = columns.iter().map(|column| text(column, 0).into()).collect();
        Ok(Grid { cells: Cells { names, rows }, total, new: 0 })
    }

    /// An entity's table, newest rows first. A satellite's starts with its hub's business key.
    pub async fn rows(&self, step: usize, entity: usize, most: usize) -> Result<Grid, Fault> {
        let gains = &self.steps.get(step).ok_or_else(gone)?.gains;
        let index = gains.iter().position(|gain| gain.entity == entity).ok_or_else(gone)?;
        let table = &self.entities[index].2;
        let key = at("t", table, Role::Key);
        let satellite = self.plan.satellites.iter().find(|it| it.table.object == table.object);
        let link = self.plan.links.iter().position(|it| it.table.object == table.object);
        let parent = satellite.map(|it| it.parent).or(link.map(vaultwright_plan::Parent::Link));
        let label = parent.map(|it| format!("{} AS \"(business key)\"", self.label(it, &key, 0)));
        let columns = label.into_iter().chain(telling_first(table)).collect::<Vec<_>>().join(", ");
        let query = format!(
            "SELECT {columns} FROM {} t ORDER BY {} DESC, {} DESC, 1, 2",
            name_of(table),
            is_delivered("t", table),
            at("t", table, Slot::LoadDate)
        );
        Ok(Grid { new: gains[index].added, ..self.query(step, &query, most).await? })
    }

    /// What stood in the staged table of `SOURCE.TABLE`.
    pub async fn staged(&self, step: usize, table: &str, most: usize) -> Result<Grid, Fault> {
        let staged = name_of(&self.plan.stages[self.stage_named(table)?].staged);
        self.query(step, &format!("FROM {staged} ORDER BY rowid"), most).await
    }

    /// The results of `verify.sql` and `exceptions.sql`.
    pub async fn checks(&self, step: usize, most: usize) -> Result<[Grid; 2], Fault> {
        let broken = self.query(step, self.script("verify.sql"), most).await?;
        Ok([broken, self.query(step, self.script("exceptions.sql"), most).await?])
    }
}

/// The columns of `t`, with the source's values before the vault's own.
fn telling_first(table: &Table) -> impl Iterator<Item = String> {
    let mut roles: Vec<Role> = table.columns.iter().map(|column| column.role).collect();
    roles.sort_by_key(|role| match role {
        Role::KeyPart(_) | Role::ChildKey(_) | Role::Attribute(_) => 0,
        Role::Order(_) | Role::System(Slot::IsActive | Slot::LoadDate) => 1,
        _ => 2,
    });
    roles.into_iter().map(|role| at("t", table, role))
}
