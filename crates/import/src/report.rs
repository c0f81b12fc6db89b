//! What an import gives: the sources, and an account of what it could not keep.

use std::fmt;

use serde::{Deserialize, Serialize};
use vaultwright_model::{
    Bridge, Entity, Hub, Link, Mart, Name, Naming, Pit, Reference, Satellite, Source, Table,
    counted,
};

use crate::platform::Platform;

/// A file, or a sheet of one, that holds a table's rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleRows {
    pub file: Name,
    pub sheet: Option<String>,
    /// `SOURCE.TABLE`.
    pub table: Name,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub sources: Vec<Source>,
    /// The sources that the files did not name, so that one of the model's may be meant.
    pub unnamed: Vec<Name>,
    /// The tables, as `SOURCE.TABLE`, whose columns were judged from rows.
    pub sampled: Vec<Name>,
    pub rows: Vec<SampleRows>,
    /// The tables whose files say nothing of keys.
    pub without_keys: Vec<Name>,
    /// Partitions that were folded into their parents.
    pub partitions: usize,
    pub vault: Vault,
    pub notes: Vec<Note>,
}

/// A vault that the files describe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vault {
    pub hubs: Vec<Hub>,
    pub links: Vec<Link>,
    pub satellites: Vec<Satellite>,
    pub references: Vec<Reference>,
    pub pits: Vec<Pit>,
    pub bridges: Vec<Bridge>,
    pub naming: Naming,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub kind: NoteKind,
    pub file: Name,
    /// From 1, or 0 for the file as a whole.
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum NoteKind {
    /// A table, column or key was left out.
    NotRead,
    /// A type could not be kept exactly.
    Inexact,
    Remark,
}

/// Why nothing was imported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{}: {cause}", located(file, *line))]
pub struct ReadError {
    pub file: Name,
    /// From 1, or 0 for the file as a whole.
    pub line: usize,
    pub cause: String,
}

/// Where something is defined.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub file: Name,
    pub line: usize,
    pub platform: Platform,
}

impl Place {
    pub fn in_file(file: &str) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    pub fn at(&self, line: usize) -> Self {
        Self { line, ..self.clone() }
    }

    pub fn error(&self, cause: impl Into<String>) -> ReadError {
        ReadError { file: self.file.clone(), line: self.line, cause: cause.into() }
    }
}

fn located(file: &str, line: usize) -> String {
    if line == 0 { file.into() } else { format!("{file}:{line}") }
}

impl Note {
    /// `FILE:LINE`.
    pub fn place(&self) -> String {
        located(&self.file, self.line)
    }
}

impl fmt::Display for NoteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotRead => "Not read",
            Self::Inexact => "Types not kept exactly",
            Self::Remark => "Remarks",
        })
    }
}

impl Vault {
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        (self.hubs.iter().cloned().map(Entity::from))
            .chain(self.links.iter().cloned().map(Entity::from))
            .chain(self.satellites.iter().cloned().map(Entity::from))
            .chain(self.references.iter().cloned().map(Entity::from))
            .chain(self.pits.iter().map(|it| Entity::Mart(Mart::Pit(it.clone().into()))))
            .chain(self.bridges.iter().map(|it| Entity::Mart(Mart::Bridge(it.clone().into()))))
    }
}

impl Import {
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.sources.iter().flat_map(|source| source.tables.iter().map(|table| &**table))
    }

    /// What was read, such as `["2 tables", "9 columns", "1 primary key"]`.
    pub fn counts(&self) -> Vec<String> {
        let sum = |count: fn(&Table) -> usize| self.tables().map(count).sum::<usize>();
        let counts = [
            (sum(|_| 1), "table"),
            (self.partitions, "folded partition"),
            (sum(|table| table.columns.len()), "column"),
            (sum(|table| usize::from(!table.primary_key.is_empty())), "primary key"),
            (sum(|table| table.unique_keys.len()), "unique key"),
            (sum(|table| table.foreign_keys.len()), "foreign key"),
            (self.vault.hubs.len(), "hub"),
            (self.vault.links.len(), "link"),
            (self.vault.satellites.len(), "satellite"),
            (self.vault.references.len(), "reference table"),
            (self.vault.pits.len(), "PIT"),
            (self.vault.bridges.len(), "bridge"),
        ];
        counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun))
            .collect()
    }

    /// The notes of each kind that has any.
    pub fn notes_by_kind(&self) -> impl Iterator<Item = (NoteKind, &[Note])> {
        self.notes.chunk_by(|a, b| a.kind == b.kind).map(|notes| (notes[0].kind, notes))
    }
}
