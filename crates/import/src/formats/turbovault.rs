//! A TurboVault4dbt workbook: a row maps one source column, and rows with one target form an entity.

use indexmap::IndexMap;
use vaultwright_model::{
    Attribute, DataType, Delivers, End, Hub, HubFeed, KeyPart, KeySource, Kind, Link, LinkFeed,
    LinkKind, Lookup, Model, Name, Satellite, SatelliteKind, Slot,
};
use vaultwright_rows::{Row, Sheet, loose_name};

use super::Headers;
use super::vault_names::{Patterns, marked};
use crate::catalog::{Catalog, Draft, Origin, TableName};
use crate::report::{NoteKind, Place, Vault};
use crate::words::snake;

const SOURCE: &[&str] = &["sourcetableidentifier"];
const SOURCE_COLUMN: &[&str] = &["sourcecolumnphysicalname"];
const TARGET_COLUMN: &[&str] = &["targetcolumnphysicalname", "sourcecolumnphysicalname"];
const TARGET_TABLE: &[&str] = &[
    "targethubtablephysicalname",
    "targetlinktablephysicalname",
    "targetsatellitetablephysicalname",
];
const IDENTIFIER: &[&str] = &["nhlinkidentifier", "linkidentifier", "hubidentifier"];
const SHEETS: [&str; 7] = [
    "sourcedata",
    "standardhub",
    "standardlink",
    "nonhistorizedlink",
    "standardsatellite",
    "multiactivesatellite",
    "nonhistorizedsatellite",
];

pub fn is_one(sheet_names: &[&str]) -> bool {
    SHEETS[..2].iter().all(|wanted| sheet_names.iter().any(|name| loose_name(name) == *wanted))
}

#[derive(Clone, Copy)]
struct Line<'a> {
    headers: &'a Headers,
    row: Row<'a>,
}

impl<'a> Line<'a> {
    fn get(self, names: &[&str]) -> Option<&'a str> {
        self.headers.cell(self.row, names)
    }

    fn need(self, names: &[&str], what: &str) -> Result<&'a str, String> {
        self.get(names).ok_or_else(|| format!("row {} states no {what}", self.row.line()))
    }

    fn text(self, names: &[&str]) -> Name {
        self.get(names).unwrap_or_default().into()
    }

    fn says_yes(self, name: &str) -> bool {
        self.headers.says_yes(self.row, &[name]) == Some(true)
    }
}

struct Reader<'a> {
    catalog: &'a mut Catalog,
    vault: &'a mut Vault,
    place: Place,
    /// By identifier: the table in the catalogue, and its full name.
    tables: IndexMap<&'a str, (usize, Name)>,
    /// Hubs and links, by identifier and by physical name.
    parents: IndexMap<&'a str, (Kind, Name)>,
    patterns: Patterns,
}

pub fn read(catalog: &mut Catalog, vault: &mut Vault, file: &str, sheets: &[(String, Sheet)]) {
    let headers: Vec<Headers> = sheets.iter().map(|(_, sheet)| Headers::of(sheet)).collect();
    let place = Place::in_file(file);
    let mut reader = Reader {
        catalog,
        vault,
        place,
        tables: IndexMap::new(),
        parents: IndexMap::new(),
        patterns: Patterns::default(),
    };
    let mut sheets: Vec<_> = sheets.iter().zip(&headers).collect();
    sheets.sort_by_key(|((name, _), _)| {
        SHEETS.iter().position(|known| *known == loose_name(name)).unwrap_or(SHEETS.len())
    });
    for ((name, sheet), headers) in sheets {
        let lines = sheet.rows().map(|row| Line { headers, row });
        match loose_name(name).as_str() {
            "sourcedata" => lines.for_each(|line| reader.table(line)),
            "linkeffsatellite" => lines.for_each(|line| reader.extra_satellites(line)),
            known if SHEETS.contains(&known) => reader.entities(name, lines.collect()),
            _ if sheet.is_empty() => {}
            _ => reader.catalog.note(NoteKind::NotRead, &reader.place, format!("the sheet {name}")),
        }
    }
    let text = "the workbook states no types, so every column is text: import the tables' definitions to set them";
    reader.catalog.note(NoteKind::Inexact, &reader.place, text);
    reader.vault.naming = reader.patterns.naming();
}

impl<'a> Reader<'a> {
    fn table(&mut self, line: Line<'a>) {
        let (Some(id), Some(name)) =
            (line.get(SOURCE), line.get(&["sourceobject", "sourcetablephysicalname"]))
        else {
            return self.catalog.note(
                NoteKind::NotRead,
                &self.place.at(line.row.line()),
                "a source with no identifier or no name",
            );
        };
        let system = line.get(&["sourcesystem"]).unwrap_or("source").replace('.', "_");
        let full_name = format!("{system}.{name}").into();
        let mut draft = Draft::new(
            TableName { database: None, schema: Some(system.into()), name: name.into() },
            self.place.at(line.row.line()),
        );
        draft.origin = Origin::Rows;
        draft.staged_in.1 = line.get(&["sourceschemaphysicalname"]).map(Name::from);
        draft.staged_as = line.get(&["sourcetablephysicalname"]).map(Name::from);
        self.tables.insert(id, (self.catalog.define(draft), full_name));
    }

    /// The table's full name, and the column as the table spells it. The column is added if need be.
    fn column(&mut self, table: &str, column: &str) -> Result<(Name, Name), String> {
        let (at, full_name) = self
            .tables
            .get(table)
            .ok_or_else(|| format!("no source has the identifier {table}"))?;
        let column = self.catalog.table_mut(*at).column(column, &self.place);
        column.guessed = Some(DataType::TEXT);
        Ok((full_name.clone(), column.name.clone()))
    }

    fn source(&mut self, line: Line) -> Result<(Name, Name), String> {
        self.column(line.need(SOURCE, "source table")?, line.need(SOURCE_COLUMN, "source column")?)
    }

    fn entities(&mut self, sheet: &str, mut lines: Vec<Line<'a>>) {
        lines.sort_by_key(|line| {
            (
                !line.says_yes("isprimarysource"),
                line.headers.number(line.row, &["targetcolumnsortorder"]),
            )
        });
        let mut targets: IndexMap<&str, Vec<Line>> = IndexMap::new();
        lines.into_iter().for_each(|line| {
            targets.entry(line.get(TARGET_TABLE).unwrap_or_default()).or_default().push(line)
        });
        targets.sort_by_cached_key(|_, lines| lines.iter().map(|line| line.row.line()).min());
        let loose = loose_name(sheet);
        let kind = [("hub", Kind::Hub), ("link", Kind::Link)]
            .iter()
            .find(|(end, _)| loose.ends_with(end))
            .map_or(Kind::Satellite, |found| found.1);
        for (physical, lines) in targets {
            let name = marked(physical)
                .filter(|found| found.0 == kind)
                .map_or(snake(physical).into(), |found| found.1);
            self.patterns.observe_table(kind, physical, &name);
            let is_fixed = loose.starts_with("nonhistorized");
            let outcome = lines[0].need(TARGET_TABLE, "target table").and_then(|_| match kind {
                Kind::Hub => self.hub(name.clone(), &lines),
                Kind::Link => self.link(name.clone(), &lines, is_fixed),
                _ => self.satellite(name.clone(), &lines, is_fixed),
            });
            if let Err(cause) = outcome {
                self.catalog.note(
                    NoteKind::NotRead,
                    &self.place.at(lines[0].row.line()),
                    format!("{kind} {physical} on the sheet {sheet}: {cause}"),
                );
            } else if kind != Kind::Satellite {
                self.patterns.observe(
                    Slot::HashKey,
                    &lines[0].text(&["targetprimarykeyphysicalname"]),
                    &name,
                );
                self.parents.extend(
                    [physical]
                        .into_iter()
                        .chain(lines[0].get(IDENTIFIER))
                        .map(|id| (id, (kind, name.clone()))),
                );
                lines.into_iter().for_each(|line| self.extra_satellites(line));
            }
        }
    }

    fn hub(&mut self, name: Name, lines: &[Line]) -> Result<(), String> {
        let mut hub = Hub { name, description: description(lines), ..Hub::default() };
        let mut feeds: IndexMap<Name, Vec<KeySource>> = IndexMap::new();
        for &line in lines {
            let (table, column) = self.source(line)?;
            let part = snake(line.get(&["businesskeyphysicalname"]).unwrap_or(&column));
            let key = feeds.entry(table).or_default();
            key.push(KeySource::Column(column));
            if key.len() > hub.key.len() {
                hub.key.push(KeyPart {
                    description: line.text(&["targetbusinesskeycomment"]),
                    ..KeyPart::named(part)
                });
            }
        }
        hub.from = feeds.into_iter().map(|(table, key)| HubFeed { table, key }).collect();
        self.vault.hubs.push(hub);
        Ok(())
    }

    fn link(&mut self, name: Name, lines: &[Line], is_fixed: bool) -> Result<(), String> {
        let kind = if is_fixed { LinkKind::Transactional } else { LinkKind::Standard };
        let mut link = Link { name, kind, description: description(lines), ..Link::default() };
        let mut feeds: IndexMap<Name, LinkFeed> = IndexMap::new();
        let mut roles: IndexMap<(&str, Option<&str>), Name> = IndexMap::new();
        for &line in lines {
            let (table, column) = self.source(line)?;
            let feed =
                feeds.entry(table.clone()).or_insert(LinkFeed { table, ..LinkFeed::default() });
            let Some(id) = line.get(&["hubidentifier"]) else {
                let attribute = attribute(line, column.clone());
                if !is_fixed {
                    feed.child_key.push(KeySource::Column(column));
                    link.child_key.extend(
                        (feed.child_key.len() > link.child_key.len())
                            .then(|| KeyPart::named(attribute.name)),
                    );
                } else if !link.attributes.iter().any(|known| known.name == attribute.name) {
                    link.attributes.push(attribute);
                }
                continue;
            };
            let (kind, hub) = self
                .parents
                .get(id)
                .cloned()
                .ok_or_else(|| format!("no hub has the identifier {id}"))?;
            let target = line.get(&TARGET_COLUMN[..1]);
            let role = roles.entry((id, target)).or_insert_with(|| {
                let renamed = target
                    .filter(|_| target != line.get(&["hubprimarykeyphysicalname"]))
                    .map(snake);
                let role = Model::unused_among(renamed.as_deref().unwrap_or(&hub), |role| {
                    link.ends.iter().any(|end| end.role_name() == role)
                });
                let driving = lines
                    .iter()
                    .any(|other| target.is_some() && other.get(&["drivingkey"]) == target)
                    || line.says_yes("drivingkey") && line.text(&["drivingkey"]).len() == 1;
                link.ends.push(End {
                    role: (role != hub).then(|| role.clone()),
                    driving,
                    ..End::to(kind, hub)
                });
                role
            });
            feed.keys.entry(role.clone()).or_default().push(self.key_source(line, column)?);
        }
        link.from = feeds.into_values().collect();
        self.vault.links.push(link);
        Ok(())
    }

    /// A prejoin is a look-up.
    fn key_source(&mut self, line: Line, column: Name) -> Result<KeySource, String> {
        let Some(joined) = line.get(&["prejointableidentifier"]) else {
            return Ok(KeySource::Column(column));
        };
        let (table, theirs) =
            self.column(joined, line.need(&["prejointablecolumnname"], "column to join on")?)?;
        let (_, take) =
            self.column(joined, line.need(&["prejoinextractioncolumnname"], "column to extract")?)?;
        Ok(KeySource::Lookup(Lookup { table, on: [(column, theirs)].into(), take }))
    }

    fn satellite(&mut self, name: Name, lines: &[Line], is_fixed: bool) -> Result<(), String> {
        let kind = if is_fixed { SatelliteKind::NonHistorised } else { SatelliteKind::Plain };
        let mut satellite =
            Satellite { name, kind, description: description(lines), ..Satellite::default() };
        let parent = lines[0].need(&["parentidentifier"], "parent")?;
        satellite.set_parent(Some(
            self.parents
                .get(parent)
                .cloned()
                .ok_or_else(|| format!("no hub or link has the identifier {parent}"))?,
        ));
        for member in lines[0]
            .text(&["multiactiveattributes"])
            .split([';', ','])
            .map(str::trim)
            .filter(|name| !name.is_empty())
        {
            let mut part = Attribute::named(snake(member));
            part.set_source_column(self.column(lines[0].need(SOURCE, "source table")?, member)?.1);
            satellite.child_key.push(part);
            satellite.delivers = Some(Delivers::Sets);
        }
        for &line in lines {
            let (table, column) = self.source(line)?;
            if *satellite.from.get_or_insert(table.clone()) != table {
                return Err("it has more than one source table".into());
            }
            if !satellite.child_key.iter().any(|part| *part.source_column() == column) {
                satellite.attributes.push(attribute(line, column));
            }
        }
        self.vault.satellites.push(satellite);
        Ok(())
    }

    /// The record tracking and effectivity satellites that a row asks for.
    fn extra_satellites(&mut self, line: Line) {
        let Some(parent) = line.get(IDENTIFIER).and_then(|id| self.parents.get(id)) else { return };
        let first_feed = self
            .vault
            .links
            .iter()
            .find(|link| link.name == parent.1)
            .and_then(|link| Some(link.from.first()?.table.clone()));
        let from =
            line.get(SOURCE).and_then(|id| Some(self.tables.get(id)?.1.clone())).or(first_feed);
        let has_effectivity =
            line.get(&["linkeffectivitysatellite"]).is_some_and(|cell| cell != "0");
        let wanted = [
            (SatelliteKind::RecordTracking, "tracking", line.says_yes("recordtrackingsatellite")),
            (SatelliteKind::Effectivity, "effectivity", has_effectivity),
        ];
        for (kind, suffix, _) in wanted.into_iter().filter(|wanted| wanted.2) {
            let satellites = &mut self.vault.satellites;
            if !satellites.iter().any(|known| {
                (known.kind, known.parent(), &known.from)
                    == (kind, Some((parent.0, &parent.1)), &from)
            }) {
                let name = Model::unused_among(&format!("{}_{suffix}", parent.1), |name| {
                    satellites.iter().any(|known| known.name == name)
                });
                let mut satellite =
                    Satellite { name, kind, from: from.clone(), ..Satellite::default() };
                satellite.set_parent(Some(parent.clone()));
                satellites.push(satellite);
            }
        }
    }
}

fn description(lines: &[Line]) -> Name {
    lines.iter().find_map(|line| line.get(&["targettablecomment"])).unwrap_or_default().into()
}

fn attribute(line: Line, column: Name) -> Attribute {
    let mut attribute = Attribute {
        description: line.text(&["targetcolumncomment"]),
        ..Attribute::named(snake(&line.text(TARGET_COLUMN)))
    };
    attribute.set_source_column(column);
    attribute
}
