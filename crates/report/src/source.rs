//! Where a column's values come from, and by what rule.

use vaultwright_model::{KeyMode, Slot};
use vaultwright_plan::{ColumnIx, KeyIx, Origin, Part, Plan, StageIx, Stored};

/// Starts the rule of a value that is copied.
pub const AS_DELIVERED: &str = "As delivered";

#[derive(Clone, PartialEq)]
pub struct Source {
    pub stage: StageIx,
    /// The stage's columns that it reads.
    pub read: Vec<ColumnIx>,
    /// The staged columns that those are made from.
    pub columns: Vec<ColumnIx>,
    pub rule: String,
}

/// Makes the sources that one staged table gives.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub plan: &'a Plan,
    pub stage: StageIx,
}

impl Reader<'_> {
    pub fn source(self, columns: impl IntoIterator<Item = ColumnIx>, rule: String) -> Source {
        let stage = &self.plan.stages[self.stage];
        let (read, mut staged) = (Vec::from_iter(columns), Vec::new());
        for input in read.iter().flat_map(|it| stage.staged_inputs(*it)) {
            if !staged.contains(&input) {
                staged.push(input);
            }
        }
        Source { stage: self.stage, read, columns: staged, rule }
    }

    pub fn column(self, column: ColumnIx) -> Source {
        let rule = match self.plan.stages[self.stage].columns[column].origin {
            Origin::Staged => AS_DELIVERED.into(),
            _ => self.plan.spelling().column(self.stage, column),
        };
        self.source([column], rule)
    }

    pub fn part(self, part: &Part) -> Source {
        let Part::Column(column) = part else {
            return self.source(
                [],
                format!("The constant {}", self.plan.spelling().part(self.stage, part)),
            );
        };
        let (mut source, stage) = (self.column(*column), &self.plan.stages[self.stage]);
        if stage.columns[*column].data_type.is_text() {
            source.rule += ", trimmed";
        }
        source
    }

    pub fn key(self, key: KeyIx) -> Source {
        let (stage, spelling) = (&self.plan.stages[self.stage], self.plan.spelling());
        let parts: Vec<String> =
            stage.parts(key).into_iter().map(|it| spelling.part(self.stage, it)).collect();
        let how = match self.plan.settings.keys {
            KeyMode::Hash => format!("{} of", self.plan.settings.algorithm.title()),
            KeyMode::Sequence => "The number of".into(),
        };
        self.source(stage.key_columns(key), format!("{how} {}", parts.join("; ")))
    }

    pub fn digest<'s>(self, stored: impl Iterator<Item = &'s Stored>) -> Source {
        let names: Vec<&str> = stored.map(|it| it.name.as_str()).collect();
        self.source([], format!("{} of {}", self.plan.settings.algorithm.title(), names.join(", ")))
    }

    pub fn attribute(self, stored: &Stored) -> Source {
        let mut source = self.column(stored.column);
        if !stored.in_hashdiff {
            source.rule += "; a change of it alone makes no version";
        }
        source
    }

    /// For the system columns that a source can fill.
    pub fn carried(self, slot: Slot) -> Option<Source> {
        let stage = &self.plan.stages[self.stage];
        match slot {
            Slot::RecordSource => stage.record_source.map(|it| self.column(it)),
            Slot::ExtractDate => stage.extracted.map(|it| self.source([it], "In UTC".into())),
            _ => None,
        }
    }
}
