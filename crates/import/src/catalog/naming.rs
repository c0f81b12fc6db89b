//! Which source each table belongs to: one for each schema.

use rustc_hash::{FxHashMap, FxHashSet};
use vaultwright_model::Name;

use super::{Catalog, Draft, Origin, is_default_schema};
use crate::words::{snake, stem};

/// A source's name, and whether the files state it.
pub type Home = (Name, bool);

impl Catalog {
    pub(super) fn homes(&self, tables: &[usize]) -> Vec<Home> {
        let drafts: Vec<&Draft> = tables.iter().map(|&at| &self.tables[at]).collect();
        let mut counts: FxHashMap<&Name, usize> = FxHashMap::default();
        let mut default_schemas = FxHashMap::default();
        for draft in &drafts {
            *counts.entry(&draft.place.file).or_default() += 1;
            if let Some(schema) =
                draft.name.schema.as_ref().filter(|schema| is_default_schema(schema))
            {
                default_schemas.insert(&draft.place.file, schema);
            }
        }
        let first_choice = |draft: &&Draft| {
            let file = &draft.place.file;
            let schema = draft.name.schema.as_ref().or(default_schemas.get(file).copied());
            match schema.or(draft.name.database.as_ref()) {
                Some(name) => (name.trim_start_matches('@').replace('.', "_").into(), true),
                None if draft.origin == Origin::Rows => ("files".into(), false),
                // A folder with a script for each table is one system.
                None if counts[file] == 1 && counts.len() > 1 => ("source".into(), false),
                None => (snake(stem(file)).into(), false),
            }
        };
        let mut homes: Vec<Home> = drafts.iter().map(first_choice).collect();

        // Two systems may both have `dbo.Customers`. They go by their databases, or their files.
        let mut seen = FxHashSet::default();
        let mut shared = FxHashSet::default();
        for (draft, (home, _)) in drafts.iter().zip(&homes) {
            if !seen.insert((home.to_lowercase(), draft.name.name.to_lowercase())) {
                shared.insert(home.to_lowercase());
            }
        }
        let mut spellings: FxHashMap<String, Name> = FxHashMap::default();
        for (draft, (home, is_stated)) in drafts.iter().zip(&mut homes) {
            if shared.contains(&home.to_lowercase()) {
                let system =
                    snake(draft.name.database.as_deref().unwrap_or(stem(&draft.place.file)));
                let is_telling = *is_stated && !is_default_schema(home) && snake(home) != system;
                *home = if is_telling { format!("{system}_{home}").into() } else { system.into() };
            }
            *home = spellings.entry(home.to_lowercase()).or_insert(home.clone()).clone();
        }
        homes
    }
}
