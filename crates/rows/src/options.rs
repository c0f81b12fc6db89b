use serde::{Deserialize, Serialize};
use vaultwright_model::Name;

/// What the user has stated about some rows. What is left open is worked out from them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// A label such as `windows-1252`. Without one, UTF-8. A byte-order mark overrules it.
    pub encoding: Option<String>,
    /// An ASCII character.
    pub separator: Option<char>,
    /// The line that names the columns, from 1; 0 if none does.
    pub header_line: Option<usize>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// Whether a row that reads as a spreadsheet's total is a row of the table.
    pub totals_are_rows: Option<bool>,
    /// A column that the header lacks is NULL, even if a load reads it.
    pub missing_as_null: bool,
    pub spelling: Spelling,
    /// The columns that were renamed since the rows came: each one's name then, and now.
    pub renamed: Vec<(Name, Name)>,
}

impl Options {
    pub fn follow_rename(&mut self, from: &Name, to: &Name) {
        match self.renamed.iter_mut().find(|(_, now)| now == from) {
            Some((_, now)) => *now = to.clone(),
            None => self.renamed.push((from.clone(), to.clone())),
        }
        self.renamed.retain(|(then, now)| then != now);
    }
}

/// How to read values that can be read in two ways.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spelling {
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
    /// A `timestamptz` that states no offset is in UTC.
    pub utc: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    Point,
    Comma,
}
