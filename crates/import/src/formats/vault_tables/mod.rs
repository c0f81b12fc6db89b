//! Recognises the tables of an existing vault by their names and keys, and makes entities of them.

mod links;
mod marts;

pub use marts::pit_on;

use std::sync::Arc;

use vaultwright_model::{
    Attribute, Column, Delivers, Hub, KeyPart, Kind, Link, Name, Reference, Satellite,
    SatelliteKind, Slot, Table, counted,
};

use super::vault_names::{Patterns, marked};
use crate::report::{Import, Note, NoteKind};
use crate::words::{has, snake};

const SYSTEM_COLUMNS: [(Slot, &str); 4] = [
    (
        Slot::EndDate,
        "load_end ledts end_dts loadenddate is_current current_flag last_seen effective_from applied_dts load_id",
    ),
    (
        Slot::LoadDate,
        "load_dts load_date load_datetime load_ts load_timestamp load_dt ldts lddts loaddate loaddts",
    ),
    (Slot::RecordSource, "record_source rsrc rec_src recordsource record_src"),
    (Slot::Hashdiff, "hashdiff hash_diff hdiff hd"),
];
const KEY_MARKS: &str = "hk hkey hash_key hashkey hsh sqn sk pk";

struct Found {
    kind: Kind,
    name: Name,
    full_name: Name,
    table: Arc<Table>,
    /// The hash or sequence key: its own, or a satellite's parent's.
    key: Option<Name>,
}

fn slot_of(column: &Column) -> Option<Slot> {
    let word = snake(&column.name);
    let ours = word.starts_with("dv_").then_some(Slot::EndDate);
    let bare_source = (word == "source").then_some(Slot::RecordSource);
    SYSTEM_COLUMNS
        .iter()
        .find(|(_, names)| has(&word, names))
        .map(|(slot, _)| *slot)
        .or(ours)
        .or(bare_source)
}

/// What our own loads keep beside a vault. The scripts make these again.
fn is_bookkeeping(table: &Table) -> bool {
    let name = snake(&table.name);
    name.starts_with("dv_")
        || name == "load_log"
        || table.columns.iter().any(|it| snake(&it.name) == "dv_reason")
}

/// Moves the vault's tables out of the sources.
pub fn recognise(import: &mut Import, file: &Name) {
    let tables = import
        .sources
        .iter()
        .flat_map(|source| source.tables.iter().map(move |table| (source.full_name(table), table)));
    let mut found: Vec<Found> =
        tables.filter_map(|(full_name, table)| Found::of(full_name, table)).collect();
    found.sort_by_key(Found::is_mart);
    if !found.iter().any(|table| table.kind == Kind::Hub) {
        return;
    }
    let mut patterns = Patterns::default();
    for table in &found {
        table.observe(&mut patterns);
        if let Err(cause) = table.add_to(import, &found) {
            let name = &table.table.name;
            // What is made from the vault is no source of it.
            let is_derived = table.is_mart() && !table.keys_held(&found).is_empty();
            let (kind, text) = match is_derived {
                true => (NoteKind::NotRead, format!("{} {name}: {cause}", table.kind)),
                false => (
                    NoteKind::Remark,
                    format!(
                        "table {name} is named as part of a vault, but {cause}; it stays a source table"
                    ),
                ),
            };
            import.notes.push(Note { kind, file: file.clone(), line: 0, text });
            if !is_derived {
                continue;
            }
        }
        import
            .sources
            .iter_mut()
            .for_each(|source| source.tables.retain(|other| other.id != table.table.id));
    }
    let tables = import
        .sources
        .iter_mut()
        .map(|source| source.tables.extract_if(.., |it| is_bookkeeping(it)).count());
    if let count @ 1.. = tables.sum() {
        let text =
            format!("the loads' own bookkeeping was passed over: {}", counted(count, "table"));
        import.notes.push(Note { kind: NoteKind::Remark, file: file.clone(), line: 0, text });
    }
    import.vault.naming = patterns.naming();
    let schema = found[0].full_name.split('.').next().map(Name::from);
    import.vault.naming.schema =
        schema.filter(|schema| !import.unnamed.contains(schema) && schema != "vault");
    import.sources.retain(|source| !source.tables.is_empty());
    let left: Vec<Name> = import
        .sources
        .iter()
        .flat_map(|source| source.tables.iter().map(|table| source.full_name(table)))
        .collect();
    for table in import.sources.iter_mut().flat_map(|source| &mut source.tables) {
        Arc::make_mut(table).foreign_keys.retain(|key| left.contains(&key.references));
    }
}

impl Found {
    fn of(full_name: Name, table: &Arc<Table>) -> Option<Self> {
        let (kind, name) = marked(&table.name)?;
        let has_load_date =
            table.columns.iter().any(|column| slot_of(column) == Some(Slot::LoadDate));
        let own = || {
            table
                .columns
                .iter()
                .filter(|column| slot_of(column).is_none())
                .map(|column| &column.name)
        };
        let is_marked = |name: &&Name| has(&snake(name), KEY_MARKS);
        let declared = || own().filter(|name| table.primary_key.contains(name));
        let key = declared()
            .find(is_marked)
            .or(declared().next().filter(|_| kind != Kind::Reference))
            .or(own().find(is_marked));
        let found = Self { kind, name, full_name, table: table.clone(), key: key.cloned() };
        (has_load_date || found.is_mart()).then_some(found)
    }

    fn is_mart(&self) -> bool {
        matches!(self.kind, Kind::Pit | Kind::Bridge)
    }

    fn observe(&self, patterns: &mut Patterns) {
        patterns.observe_table(self.kind, &self.table.name, &self.name);
        if let Some(key) = self.key.as_ref().filter(|_| self.kind == Kind::Hub) {
            patterns.observe(Slot::HashKey, key, &self.name);
        }
        for column in self.table.columns.iter().filter(|_| !self.is_mart()) {
            if let Some(slot) = slot_of(column).filter(|slot| *slot != Slot::EndDate) {
                patterns.observe(slot, &column.name, &self.name);
            }
        }
    }

    /// The hub or link whose key the column holds: by a foreign key, or else by its name.
    fn target<'a>(&self, column: &Name, all: &'a [Found]) -> Option<&'a Found> {
        let others = || {
            all.iter().filter(|other| {
                other.kind != Kind::Satellite
                    && !other.is_mart()
                    && other.full_name != self.full_name
            })
        };
        let declared = self.table.foreign_keys.iter().find(|key| key.columns == [column.clone()]);
        let word = snake(column);
        let is_named = |other: &&Found| has(&word, KEY_MARKS) && has(&word, &other.name);
        (declared.and_then(|key| others().find(|other| other.full_name == key.references)))
            .or_else(|| {
                others().find(|other| {
                    other.key.as_ref().is_some_and(|key| key.eq_ignore_ascii_case(column))
                })
            })
            .or_else(|| others().filter(is_named).max_by_key(|other| other.name.len()))
    }

    fn add_to(&self, import: &mut Import, all: &[Found]) -> Result<(), &'static str> {
        let (name, description) = (self.name.clone(), self.table.description.clone());
        let columns =
            self.table.columns.iter().filter(|column| {
                slot_of(column).is_none() && Some(&column.name) != self.key.as_ref()
            });
        let in_key = |column: &&Column| self.table.primary_key.contains(&column.name);
        match self.kind {
            Kind::Hub => {
                let key: Vec<KeyPart> = columns.map(key_part).collect();
                key.first().ok_or("it has no business key")?;
                import.vault.hubs.push(Hub { name, description, key, ..Hub::default() });
            }
            Kind::Reference => {
                let (mut key, mut rest): (Vec<&Column>, Vec<&Column>) = columns.partition(in_key);
                if key.is_empty() {
                    key.push(rest.first().ok_or("it has no code")?);
                    rest.remove(0);
                }
                let (key, attributes) = (
                    key.into_iter().map(key_part).collect(),
                    rest.into_iter().map(attribute).collect(),
                );
                import.vault.references.push(Reference {
                    name,
                    description,
                    key,
                    attributes,
                    ..Reference::default()
                });
            }
            Kind::Link => import.vault.links.push(Link {
                name,
                description,
                ..self.link(columns.collect(), all)?
            }),
            Kind::Pit => {
                marts::add_pit(name, &self.table, &self.keys_held(all), &mut import.vault)?
            }
            Kind::Bridge => import.vault.bridges.push(marts::bridge(
                name,
                &self.table,
                &self.keys_held(all),
                &import.vault,
            )?),
            Kind::Dimension | Kind::Fact => return Err("it shows nothing of how it is made"),
            Kind::Satellite => {
                let parent = self
                    .key
                    .as_ref()
                    .and_then(|key| self.target(key, all))
                    .ok_or("its key is no hub's or link's")?;
                let (child_key, rest): (Vec<&Column>, Vec<&Column>) = columns.partition(in_key);
                let mut satellite = Satellite {
                    name,
                    description,
                    delivers: (!child_key.is_empty()).then_some(Delivers::Sets),
                    kind: match (rest.is_empty() && child_key.is_empty(), parent.kind) {
                        (false, _) => SatelliteKind::Plain,
                        (true, Kind::Link) => SatelliteKind::Effectivity,
                        (true, _) => SatelliteKind::Status,
                    },
                    child_key: child_key.into_iter().map(attribute).collect(),
                    attributes: rest.into_iter().map(attribute).collect(),
                    ..Satellite::default()
                };
                satellite.set_parent(Some((parent.kind, parent.name.clone())));
                import.vault.satellites.push(satellite);
            }
        }
        Ok(())
    }

    fn keys_held<'a>(&self, all: &'a [Found]) -> Vec<(Kind, &'a Name)> {
        let targets = self.table.columns.iter().filter_map(|column| self.target(&column.name, all));
        targets.map(|target| (target.kind, &target.name)).collect()
    }
}

fn key_part(column: &Column) -> KeyPart {
    KeyPart {
        data_type: column.data_type,
        description: column.description.clone(),
        ..KeyPart::named(snake(&column.name))
    }
}

fn attribute(column: &Column) -> Attribute {
    Attribute {
        data_type: Some(column.data_type),
        description: column.description.clone(),
        ..Attribute::named(snake(&column.name))
    }
}
