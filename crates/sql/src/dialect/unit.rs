//! What a dialect is given to make a table, or to make statements all or nothing.

use vaultwright_plan::Table;

pub struct Definition<'d> {
    pub table: &'d Table,
    /// The columns and keys, in brackets.
    pub body: String,
    /// The hash or sequence key by which loads find its rows.
    pub found_by: Option<String>,
    /// For a table that grows with each change, the column that holds the load date.
    pub grows_by: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum KeyKind {
    Primary,
    /// Stands for a primary key where some columns can be NULL.
    Identity,
    Unique,
}

/// Statements that are one transaction.
pub struct Transaction {
    pub lock: Vec<String>,
    pub body: String,
    /// The name of each work table that ends with it, and its query if the dialect asks for that.
    pub work: Vec<(String, String)>,
}

impl Transaction {
    pub fn work_tables(&self) -> Vec<String> {
        self.work.iter().map(|(name, _)| name.clone()).collect()
    }

    pub fn drops(&self) -> impl Iterator<Item = String> {
        self.work.iter().map(|(name, _)| format!("DROP TABLE {name}"))
    }
}

/// The variable that holds a negative number which no other run has.
pub const TURN: &str = "dv_turn";

/// Statements that cannot be one transaction. Each part is whole statements.
pub struct Lease {
    /// Marks the vault as taken by [`TURN`], or fails.
    pub claim: String,
    pub body: String,
    /// Runs if the body fails, before the error is raised again.
    pub on_failure: String,
    /// Runs if it does not.
    pub release: String,
}
