//! The workbook's hubs and links.

use indexmap::IndexMap;
use vaultwright_model::{
    End, Hub, HubFeed, KeyPart, KeySource, Link, LinkFeed, LinkKind, Lookup, Model, Name,
};

use super::{Line, Reader, TARGET_COLUMN, attribute, description};
use crate::words::snake;

impl Reader<'_> {
    pub fn hub(&mut self, name: Name, lines: &[Line]) -> Result<(), String> {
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

    pub fn link(&mut self, name: Name, lines: &[Line], is_fixed: bool) -> Result<(), String> {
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
}
