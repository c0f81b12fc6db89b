//! Suggests a vault for source tables, as a proposal to review.
//!
//! A proposal is a function of the model and the user's [`Choices`], and is worked out afresh after
//! each choice, so that it is always whole.

mod areas;
mod builder;
mod columns;
mod hubs;
mod links;
mod roles;
mod satellites;
mod schema;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use vaultwright_model::{Edit, Entity, Kind, Model, Name, Source, counted};

pub use areas::laid_out;

use crate::usage::Usage;

/// What a table is to the vault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Hub,
    Link,
    Satellite,
    Reference,
    LeftOut,
}

/// An item's kind and the name first suggested for it.
pub type ItemKey = (Kind, Name);

/// What the user has decided. Tables go by `SOURCE.TABLE`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    /// The tables to model. Those that already feed an entity are left as they are.
    pub tables: BTreeSet<Name>,
    pub roles: BTreeMap<Name, Role>,
    /// The columns of a table's business key.
    pub keys: BTreeMap<Name, Vec<Name>>,
    pub names: BTreeMap<ItemKey, Name>,
    pub declined: BTreeSet<ItemKey>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub key: ItemKey,
    pub entity: Entity,
    pub reason: String,
    /// It rests on a guess that someone who knows the source should confirm.
    pub is_doubtful: bool,
    /// False once it, or something that it needs, is declined.
    pub is_accepted: bool,
}

/// What becomes of one table.
#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    pub table: Name,
    pub role: Role,
    /// The roles that its keys allow.
    pub roles: Vec<Role>,
    /// The business key of a hub, and what else could be one.
    pub key: Vec<Name>,
    pub keys: Vec<Vec<Name>>,
    pub items: Vec<Item>,
    /// The columns that reach no entity, and why.
    pub left_out: Option<(Vec<Name>, &'static str)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub tables: Vec<Advice>,
    /// The model with all that is accepted.
    pub model: Model,
}

impl Role {
    pub fn title(self) -> &'static str {
        match self {
            Self::Hub => "Hub",
            Self::Link => "Link",
            Self::Satellite => "Satellite",
            Self::Reference => "Reference table",
            Self::LeftOut => "Leave out",
        }
    }
}

impl Choices {
    pub fn for_tables(tables: impl IntoIterator<Item = Name>) -> Self {
        Self { tables: tables.into_iter().collect(), ..Self::default() }
    }
}

impl Proposal {
    pub fn accepted(&self) -> impl Iterator<Item = &Item> {
        self.tables.iter().flat_map(|advice| &advice.items).filter(|item| item.is_accepted)
    }

    /// Such as `["3 hubs", "1 link"]`.
    pub fn counts(&self) -> Vec<String> {
        let count = |kind| self.accepted().filter(|item| item.key.0 == kind).count();
        let counts = Kind::ALL.into_iter().map(|kind| (count(kind), kind.to_string()));
        counts.filter(|(count, _)| *count > 0).map(|(count, kind)| counted(count, &kind)).collect()
    }
}

pub fn suggest(model: &Model, choices: &Choices) -> Proposal {
    let nodes = schema::nodes(model, choices);
    let mut builder = builder::Builder::new(model, &nodes, choices);
    builder.build();
    let mut tables = builder.advice();
    let mut merged = model.clone();
    builder.add_to(&mut merged);
    for source in &model.sources {
        let ordered = source
            .tables
            .iter()
            .map(|table| builder.ordered.get(&table.id).unwrap_or(table).clone());
        merged.apply(Edit::PutSource(Arc::new(Source {
            tables: ordered.collect(),
            ..Source::clone(source)
        })));
    }
    let usage = Usage::of(&merged);
    let by_name: BTreeMap<Name, _> =
        merged.tables().map(|(source, table)| (source.full_name(table), table)).collect();
    for advice in &mut tables {
        let table = by_name[&advice.table];
        let names = table.columns.iter().map(|column| &column.name);
        let columns: Vec<Name> =
            names.filter(|name| !usage.is_mapped(&advice.table, table, name)).cloned().collect();
        let why = match advice.role {
            Role::LeftOut if choices.roles.contains_key(&advice.table) => "you left the table out",
            Role::LeftOut if advice.key.is_empty() => {
                "the table has no key, and refers to no table that has one"
            }
            Role::LeftOut => "the table is the database's own bookkeeping",
            _ => "what would hold them is declined",
        };
        advice.left_out = (!columns.is_empty()).then_some((columns, why));
    }
    Proposal { tables, model: merged }
}
