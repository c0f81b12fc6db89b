//! A mart's columns. Where several want one name, each that has an owner is led by it, so that a
//! query on the bare name fails, and never quietly reads another's values.

use rustc_hash::{FxHashMap, FxHashSet};
use vaultwright_model::{DataType, Kind, Model, Name, Naming, Slot};

use crate::{Column, ColumnType, Object, Role, Shown, Table};

pub struct Columns<'a> {
    naming: &'a Naming,
    mart: &'a str,
    columns: Vec<Column>,
    shown: Vec<Shown>,
    /// In step with the columns.
    owners: Vec<Option<Name>>,
}

impl<'a> Columns<'a> {
    pub fn new(naming: &'a Naming, mart: &'a str) -> Self {
        Self { naming, mart, columns: Vec::new(), shown: Vec::new(), owners: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    fn push(&mut self, column: Column, shown: Shown) {
        self.columns.push(column);
        self.owners.push(None);
        self.shown.push(shown);
    }

    pub fn own(&mut self, slot: Slot, column_type: ColumnType) {
        let (name, role) = (self.naming.name(slot, self.mart), slot.into());
        self.push(Column { name, column_type, role, description: Name::default() }, Shown::Own);
    }

    /// The period in which a row holds.
    pub fn period(&mut self) {
        self.own(Slot::ValidFrom, ColumnType::Data(DataType::Timestamp));
        self.own(Slot::ValidTo, ColumnType::Data(DataType::Timestamp));
        self.own(Slot::CurrentFlag, ColumnType::Data(DataType::Boolean));
    }

    /// Under its own name, or else `OWNER_NAME`.
    pub fn copy(&mut self, column: &Column, owner: Option<&Name>, shown: Shown) {
        self.copy_as(column, column.name.clone(), shown);
        let last = self.len() - 1;
        self.owners[last] = owner.cloned();
    }

    pub fn copy_as(&mut self, column: &Column, name: Name, shown: Shown) {
        let role = match (shown, column.role) {
            (Shown::Base(Role::Key), _) => Role::Key,
            // It is compared with the satellite's, so it must sort as that does.
            (_, Role::Order(_)) => Role::Order(self.len()),
            _ => Role::Shown(self.len()),
        };
        self.push(Column { name, role, ..column.clone() }, shown);
    }

    fn settle_names(&mut self) {
        let mut wanted: FxHashMap<String, usize> = FxHashMap::default();
        self.columns.iter().for_each(|it| *wanted.entry(it.name.to_lowercase()).or_default() += 1);
        let mut taken = FxHashSet::default();
        // What is worked out here chooses first.
        for is_own in [true, false] {
            let all = self.columns.iter_mut().zip(&self.owners).zip(&self.shown);
            for ((column, owner), _) in all.filter(|(_, shown)| (**shown == Shown::Own) == is_own) {
                let owner = owner.as_ref().filter(|_| wanted[&column.name.to_lowercase()] > 1);
                let name = owner.map_or(column.name.clone(), |it| {
                    self.naming.cased(format!("{it}_{}", column.name).into())
                });
                column.name = Model::unused_among(&name, |it| taken.contains(&it.to_lowercase()));
                taken.insert(column.name.to_lowercase());
            }
        }
    }

    pub fn finish(mut self, kind: Kind, description: &Name) -> (Table, Vec<Shown>) {
        self.settle_names();
        let (slot, schema) = match kind {
            Kind::Pit => (Slot::Pit, self.naming.schema_name(true)),
            Kind::Bridge => (Slot::Bridge, self.naming.schema_name(true)),
            Kind::Dimension => (Slot::Dimension, self.naming.mart_schema_name()),
            _ => (Slot::Fact, self.naming.mart_schema_name()),
        };
        let object = Object { database: None, schema, name: self.naming.name(slot, self.mart) };
        (
            Table { object, description: description.clone(), columns: self.columns.into() },
            self.shown,
        )
    }
}
