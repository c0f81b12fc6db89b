//! Where a column's or key's values come from, in words that two versions can be compared by.

use rustc_hash::FxHashMap;
use vaultwright_model::formula::Formula;
use vaultwright_model::recipe::Blanks;
use vaultwright_model::{DataType, Name, Recipe};

use crate::{ColumnIx, KeyIx, Origin, Part, Plan, StageIx};

pub struct Spelling<'a> {
    pub plan: &'a Plan,
    /// Other names for stages and, with a position, for their columns.
    pub names: FxHashMap<(StageIx, Option<ColumnIx>), Name>,
}

impl Plan {
    pub fn spelling(&self) -> Spelling<'_> {
        Spelling { plan: self, names: FxHashMap::default() }
    }

    /// What a key's digest depends on of a part's type. `None` for the types whose values are
    /// hashed as they would be if delivered as text.
    pub fn type_in_key(&self, data_type: DataType) -> Option<DataType> {
        let recipe = &self.settings.recipe;
        let is_padded = matches!(recipe, Recipe::Custom(rules) if rules.key_blanks == Blanks::Pad);
        match data_type {
            DataType::Text(_) if !is_padded => None,
            DataType::Integer => None,
            DataType::Decimal { .. } if *recipe == Recipe::Portable => None,
            DataType::Decimal { scale, .. } => {
                Some(DataType::Decimal { precision: DataType::MAX_PRECISION, scale })
            }
            other => Some(other),
        }
    }
}

impl Spelling<'_> {
    pub fn table(&self, stage: StageIx) -> &Name {
        self.names.get(&(stage, None)).unwrap_or(&self.plan.stages[stage].full_name)
    }

    fn name(&self, stage: StageIx, column: ColumnIx) -> &Name {
        let own = &self.plan.stages[stage].columns[column].name;
        self.names.get(&(stage, Some(column))).unwrap_or(own)
    }

    /// A staged column's name, or how another is worked out from its direct inputs.
    pub fn origin(&self, stage: StageIx, column: ColumnIx) -> String {
        let list = |stage, columns: &[ColumnIx]| {
            columns.iter().map(|it| self.name(stage, *it).as_str()).collect::<Vec<_>>().join(", ")
        };
        match &self.plan.stages[stage].columns[column].origin {
            Origin::Staged | Origin::Unknown => self.name(stage, column).to_string(),
            Origin::Computed(Formula { text, conversion }) => {
                let mut name = |column: &ColumnIx| Ok(self.name(stage, *column).clone());
                let Ok::<_, std::convert::Infallible>(text) = text.resolve(&mut name);
                Formula { text, conversion: conversion.clone() }.to_string()
            }
            Origin::Joined { columns, separator } => {
                format!("{} joined by '{separator}'", list(stage, columns))
            }
            Origin::Lookup { lookup, id } => {
                let lookup = &self.plan.lookups[*lookup];
                format!(
                    "{} of {} where ({}) = ({})",
                    self.column(lookup.stage, lookup.take),
                    self.table(lookup.stage),
                    list(lookup.stage, &lookup.id),
                    list(stage, id)
                )
            }
        }
    }

    /// How a column is worked out, all the way from the staged ones.
    pub fn column(&self, stage: StageIx, column: ColumnIx) -> String {
        let columns = &self.plan.stages[stage].columns;
        let mut text = self.origin(stage, column);
        let mut made = columns[column].origin.inputs();
        for input in (0..column).rev() {
            if made.contains(&input) && columns[input].origin != Origin::Staged {
                text +=
                    &format!(", with {} = {}", self.name(stage, input), self.origin(stage, input));
                made.extend(columns[input].origin.inputs());
            }
        }
        text
    }

    pub fn part(&self, stage: StageIx, part: &Part) -> String {
        match part {
            Part::Constant(value) => format!("'{value}'"),
            Part::Column(column) => self.column(stage, *column),
        }
    }

    /// Two keys with one spelling have the same digest for the same row.
    pub fn key(&self, stage: StageIx, key: KeyIx) -> String {
        let source = &self.plan.stages[stage];
        let part = |part: &Part| {
            let data_type = match part {
                Part::Column(column) => self.plan.type_in_key(source.columns[*column].data_type),
                Part::Constant(_) => None,
            };
            let typed = data_type.map(|it| format!(" as {it}")).unwrap_or_default();
            self.part(stage, part) + &typed
        };
        format!("[{}]", source.parts(key).into_iter().map(part).collect::<Vec<_>>().join("; "))
    }
}
