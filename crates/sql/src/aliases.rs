//! A table's alias is a letter, perhaps with a number. Where a column of the same name would hide
//! it, the user's name is always in backticks, and the alias is written with `dv_` before it.

use rustc_hash::FxHashSet;
use vaultwright_plan::Plan;

use crate::dialect::Dialect;

pub fn is_alias(name: &str) -> bool {
    let mut bytes = name.bytes();
    bytes.next().is_some_and(|it| it.is_ascii_alphabetic()) && bytes.all(|it| it.is_ascii_digit())
}

/// The aliases that a column of the plan would hide.
pub struct Hidden(FxHashSet<String>);

impl Hidden {
    pub fn of(plan: &Plan, dialect: &dyn Dialect) -> Self {
        if !dialect.columns_hide_aliases() {
            return Self(FxHashSet::default());
        }
        let stored = plan.objects().flat_map(|(_, table)| table.columns.iter().map(|it| &it.name));
        let staged = plan.stages.iter().flat_map(|stage| stage.columns.iter().map(|it| &it.name));
        let names = stored.chain(staged).filter(|name| is_alias(name));
        Self(names.map(|name| name.to_ascii_lowercase()).collect())
    }

    pub fn and(mut self, other: &Self) -> Self {
        self.0.extend(other.0.iter().cloned());
        self
    }

    /// `sql` is ours, and has no comment.
    pub fn renamed(&self, sql: String) -> String {
        if self.0.is_empty() {
            return sql;
        }
        let (mut out, mut rest) = (String::new(), sql.as_str());
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '\'' | '`' => quoted_length(rest, first),
                _ => (rest.find(|it: char| !it.is_alphanumeric() && it != '_'))
                    .unwrap_or(rest.len())
                    .max(first.len_utf8()),
            };
            let token;
            (token, rest) = rest.split_at(length);
            out.extend([if self.0.contains(token) { "dv_" } else { "" }, token]);
        }
        out
    }
}

/// Of the literal or name that starts the text.
fn quoted_length(text: &str, mark: char) -> usize {
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        match letter {
            // No name holds a backslash on BigQuery, and on Databricks it escapes nothing there.
            '\\' if mark == '\'' => drop(letters.next()),
            _ if letter == mark => return at + 1,
            _ => {}
        }
    }
    text.len()
}
