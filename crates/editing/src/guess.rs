//! Finds the column that obviously holds a key part. Where none does, the mapping stays blank: a
//! wrong key would load without complaint.

use vaultwright_model::{Entity, HubFeed, KeySource, Lookup, Model, Name, Table};

use crate::Part;

const KEY_ENDINGS: [&str; 6] = ["no", "number", "nr", "code", "key", "id"];

/// A name without its letter case and punctuation.
fn folded(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn column_like<'a>(table: &'a Table, name: &str) -> Option<&'a Name> {
    let exact = table.column_names().find(|column| *column == name);
    exact.or_else(|| table.column_names().find(|column| folded(column) == folded(name)))
}

/// Guesses for one feed, in which two ends never get the same column for the same part.
pub struct Guesser<'a> {
    model: &'a Model,
    full_name: &'a Name,
    taken: Vec<(Name, Name, KeySource)>,
}

impl<'a> Guesser<'a> {
    pub fn new(model: &'a Model, full_name: &'a Name) -> Self {
        Self { model, full_name, taken: Vec::new() }
    }

    pub fn key(&mut self, parts: &[Part]) -> Vec<KeySource> {
        parts.iter().map(|part| self.part(part)).collect()
    }

    pub fn keep(&mut self, part: &Part, source: &KeySource) {
        self.taken.push((part.owner.1.clone(), part.name.clone(), source.clone()));
    }

    pub fn part(&mut self, part: &Part) -> KeySource {
        let is_free = |source: &KeySource| {
            !self.taken.contains(&(part.owner.1.clone(), part.name.clone(), source.clone()))
        };
        let found = self.candidates(part).into_iter().find(is_free);
        found.inspect(|it| self.keep(part, it)).unwrap_or(KeySource::Column(Name::default()))
    }

    /// Best first.
    fn candidates(&self, part: &Part) -> Vec<KeySource> {
        let Some((_, table)) = self.model.table(self.full_name) else { return Vec::new() };
        let (owner, is_whole_key) = (&part.owner.1, part.place.1 == 1);
        let feeds = match self.model.find(part.owner.0, owner) {
            Some(Entity::Hub(hub)) => hub.from.clone(),
            Some(Entity::Reference(reference)) => reference.from.clone(),
            _ => Vec::new(),
        };
        let named = |name: String| column_like(table, &name).cloned().map(KeySource::Column);
        let as_key_of = |thing: &Name| {
            let endings = KEY_ENDINGS.iter().chain(&[""]).filter(|_| is_whole_key);
            endings.filter_map(|ending| named(format!("{thing}{ending}"))).collect::<Vec<_>>()
        };
        let role = part.roles.last().filter(|role| *role != owner);
        let own_feeds = feeds.iter().filter(|feed| feed.table == *self.full_name);
        let is_its_table = is_whole_key && folded(&table.name).starts_with(&folded(owner));

        let mut found = Vec::new();
        found.extend(role.and_then(|role| named(format!("{role}{}", part.name))));
        let by_role = role.map(as_key_of).unwrap_or_default();
        let followed = self.through_foreign_keys(table, &feeds, part);
        // A foreign key knows better than a name whether a column holds the business key or an id.
        let reads = |a: &KeySource, b: &KeySource| a.columns() == b.columns();
        found.extend(followed.iter().filter(|a| by_role.iter().any(|b| reads(a, b))).cloned());
        found.extend(by_role);
        found.extend(own_feeds.filter_map(|feed| feed.key.get(part.place.0)).cloned());
        found.extend(followed);
        found.extend(named(format!("{owner}{}", part.name)));
        // In another thing's table, a bare `id` or `code` is that thing's.
        let is_generic = KEY_ENDINGS.contains(&folded(&part.name).as_str());
        found.extend(named(part.name.to_string()).filter(|_| is_its_table || !is_generic));
        if feeds.iter().all(|feed| feed.table == *self.full_name) {
            found.extend(as_key_of(owner));
        }
        if let ([column], true) = (&table.primary_key[..], is_its_table) {
            found.push(KeySource::Column(column.clone()));
        }
        found.retain(|source| source.columns().iter().all(|column| !column.is_empty()));
        found
    }

    /// Follows foreign keys to the tables that already feed the part.
    fn through_foreign_keys(
        &self,
        table: &Table,
        feeds: &[HubFeed],
        part: &Part,
    ) -> Vec<KeySource> {
        let keys = table.foreign_keys.iter().filter_map(|key| {
            let feed = feeds.iter().find(|feed| feed.table == key.references)?;
            let (_, other) = self.model.table(&feed.table)?;
            let to = if key.to.is_empty() { &other.primary_key } else { &key.to };
            let mut pairs = key.columns.iter().cloned().zip(to.iter().cloned());
            match feed.key.get(part.place.0)? {
                KeySource::Column(take) if to.contains(take) => {
                    pairs.find(|(_, there)| there == take).map(|(here, _)| KeySource::Column(here))
                }
                KeySource::Column(take) if !to.is_empty() => Some(KeySource::Lookup(Lookup {
                    table: feed.table.clone(),
                    on: pairs.collect(),
                    take: take.clone(),
                })),
                constant @ KeySource::Value(_) => Some(constant.clone()),
                _ => None,
            }
        });
        keys.collect()
    }
}
