//! Sample rows. They may be personal data, so they are no part of the model.

use std::collections::BTreeMap;

use leptos::prelude::*;
use vaultwright_model::Id;
use vaultwright_rows::Options;
use web_sys::Blob;

use super::Editor;

/// One batch of a table's rows, as it was pasted or dropped.
#[derive(Clone, Debug, PartialEq)]
pub struct Delivery {
    pub name: String,
    pub content: Blob,
    /// How to read it.
    pub options: Options,
}

/// By the id of a source table, oldest delivery first.
pub type Samples = BTreeMap<Id, Vec<Delivery>>;

impl Editor {
    pub fn deliveries(self, table: Id) -> Vec<Delivery> {
        self.samples.read().get(&table).cloned().unwrap_or_default()
    }

    pub fn set_deliveries(self, table: Id, deliveries: Vec<Delivery>) {
        self.samples.update(|samples| {
            samples.insert(table, deliveries);
            samples.retain(|_, deliveries| !deliveries.is_empty());
        });
    }
}
