//! A TurboVault4dbt workbook: a row maps one source column, and rows with one target form an entity.

mod keys;
mod satellites;

use indexmap::IndexMap;
use vaultwright_model::{Attribute, DataType, Kind, Name, Slot};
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
const SHEETS: [&str; 8] = [
    "sourcedata",
    "standardhub",
    "standardlink",
    "nonhistorizedlink",
    "standardsatellite",
    "multiactivesatellite",
    "nonhistorizedsatellite",
    "pit",
];
const SATELLITE: &[&str] =
    &["satelliteidentifier", "masatelliteidentifier", "nhsatelliteidentifier"];

pub fn is_one(sheet_names: &[&str]) -> bool {
    SHEETS[..2].iter().all(|wanted| sheet_names.iter().any(|name| loose_name(name) == *wanted))
}

/// Counted from 1. A title may stand above it.
pub fn header_line(sheet: &str) -> usize {
    let is_header = |line: &str| {
        ["identifier", "physical"].iter().all(|word| line.to_lowercase().contains(word))
    };
    sheet.lines().position(is_header).unwrap_or(0) + 1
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
    /// Each satellite after its identifier, which several may share, and after its physical name.
    satellites: Vec<(&'a str, Name)>,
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
        satellites: Vec::new(),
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
            "pit" => lines.for_each(|line| reader.pit(line)),
            known if SHEETS.contains(&known) => reader.entities(name, lines.collect()),
            _ if sheet.is_empty() => {}
            _ => reader.catalog.note(
                NoteKind::NotRead,
                &reader.place,
                format!("the sheet {name} is none of the template's"),
            ),
        }
    }
    if reader.tables.is_empty() {
        reader.catalog.fail(reader.place.error("this TurboVault4dbt workbook lists no source yet"));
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
        let mut known =
            self.tables.values().filter_map(|(_, full_name)| full_name.split('.').next());
        let system =
            known.find(|known| known.eq_ignore_ascii_case(&system)).map_or(system, String::from);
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
            } else if kind == Kind::Satellite {
                let ids = [physical].into_iter().chain(lines[0].get(SATELLITE));
                self.satellites.extend(ids.map(|id| (id, name.clone())));
            } else {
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
