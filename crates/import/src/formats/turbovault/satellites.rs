//! The workbook's satellites, and the PITs over them.

use vaultwright_model::{Attribute, Delivers, Kind, Model, Name, Satellite, SatelliteKind};

use super::{IDENTIFIER, Line, Reader, SOURCE, attribute, description};
use crate::formats::vault_names::marked;
use crate::formats::vault_tables::pit_on;
use crate::report::NoteKind;
use crate::words::snake;

impl Reader<'_> {
    pub fn satellite(&mut self, name: Name, lines: &[Line], is_fixed: bool) -> Result<(), String> {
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

    pub fn pit(&mut self, line: Line) {
        let (physical, place) =
            (line.text(&["pitphysicaltablename"]), self.place.at(line.row.line()));
        let tracked = line.text(&["trackedentity"]);
        let Some((kind, parent)) = self.parents.get(tracked.as_str()) else {
            let text = format!("PIT {physical}: no hub or link has the identifier {tracked}");
            return self.catalog.note(NoteKind::NotRead, &place, text);
        };
        let mut satellites = Vec::new();
        for id in line
            .text(&["satelliteidentifiers"])
            .split([';', ','])
            .map(str::trim)
            .filter(|id| !id.is_empty())
        {
            let known = satellites.len();
            satellites
                .extend(self.satellites.iter().filter(|it| it.0 == id).map(|it| it.1.clone()));
            if satellites.len() == known {
                let text = format!("a satellite of PIT {physical}: none has the identifier {id}");
                self.catalog.note(NoteKind::NotRead, &place, text);
            }
        }
        let name = match marked(&physical) {
            Some((Kind::Pit, name)) => name,
            _ if physical.is_empty() => parent.clone(),
            _ => snake(&physical).into(),
        };
        self.patterns.observe_table(Kind::Pit, &physical, &name);
        self.vault.pits.push(pit_on((*kind, parent), name, satellites));
    }

    /// The record tracking and effectivity satellites that a row asks for.
    pub fn extra_satellites(&mut self, line: Line) {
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
