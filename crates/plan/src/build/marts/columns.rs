//! A mart's columns. The first to want a name gets it, so adding a satellite renames nothing.

use rustc_hash::FxHashSet;
use vaultwright_model::{DataType, Kind, Model, Name, Naming, Slot};

use crate::{Column, ColumnType, Object, Role, Shown, Table};

pub struct Columns<'a> {
    naming: &'a Naming,
    mart: &'a str,
    columns: Vec<Column>,
    shown: Vec<Shown>,
    /// In lower case.
    taken: FxHashSet<String>,
}

impl<'a> Columns<'a> {
    pub fn new(naming: &'a Naming, mart: &'a str) -> Self {
        Self { naming, mart, columns: Vec::new(), shown: Vec::new(), taken: FxHashSet::default() }
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    fn push(&mut self, column: Column, shown: Shown) {
        let name = Model::unused_among(&column.name, |it| self.taken.contains(&it.to_lowercase()));
        self.taken.insert(name.to_lowercase());
        self.columns.push(Column { name, ..column });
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

    /// Its own name unless that is taken, and then `OWNER_NAME`.
    pub fn copy(&mut self, column: &Column, owner: &str, shown: Shown) {
        let name = match self.taken.contains(&column.name.to_lowercase()) {
            true => self.naming.cased(format!("{owner}_{}", column.name).into()),
            false => column.name.clone(),
        };
        self.copy_as(column, name, shown);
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

    pub fn finish(self, kind: Kind, description: &Name) -> (Table, Vec<Shown>) {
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
