//! The readers of everything but SQL.

pub mod dbt;
mod flat_rows;
pub mod queries;
pub mod samples;
pub mod schema_export;
pub mod turbovault;
pub mod vault_names;
pub mod vault_tables;

use vaultwright_rows::{Row, Sheet, loose_name};

/// Finds a sheet's cells by their headers, whatever the order, letter case and spacing.
struct Headers(Vec<String>);

impl Headers {
    fn of(sheet: &Sheet) -> Self {
        Self(sheet.names().iter().map(|name| loose_name(name)).collect())
    }

    /// The first of these headers that the sheet has.
    fn position(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.0.iter().position(|header| header == name))
    }

    /// The first of these cells that holds something.
    fn cell<'a>(&self, row: Row<'a>, names: &[&str]) -> Option<&'a str> {
        let cells = names.iter().filter_map(|name| row.get(self.position(&[name])?));
        cells.map(str::trim).find(|cell| !cell.is_empty())
    }

    /// A whole number, as a spreadsheet may show it: `4000`, `4,000`, `4.000` or `4000.0`.
    fn number(&self, row: Row, names: &[&str]) -> Option<i64> {
        let mut groups = self.cell(row, names)?.split(['.', ',', '\'', ' ', '\u{a0}', '\u{202f}']);
        let mut digits = groups.next()?.to_owned();
        for group in groups.filter(|group| !matches!(*group, "0" | "00")) {
            digits += Some(group).filter(|group| group.len() == 3)?;
        }
        digits.parse().ok()
    }

    fn says_yes(&self, row: Row, names: &[&str]) -> Option<bool> {
        Some(self.cell(row, names)?.starts_with(['y', 'Y', 't', 'T', '1', 'x', 'X']))
    }
}
