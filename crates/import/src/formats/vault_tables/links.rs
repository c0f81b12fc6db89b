//! The ends, child keys and payload of an existing link.

use vaultwright_model::{Column, End, Kind, Link, LinkKind, Model};

use super::{Found, KEY_MARKS, attribute, key_part};
use crate::words::{has, snake};

const HASH_MARKS: &str = "hk hkey hash_key hashkey sqn";

impl Found {
    /// For a key that is named after its role alone: the hub that the link's name adds to the
    /// `known` ends or, in a hierarchy, the one end's.
    fn hub_of_role<'a>(&self, known: &[&'a Found], all: &'a [Found]) -> Option<&'a Found> {
        let is_added = |hub: &&Found| {
            hub.kind == Kind::Hub
                && has(&self.name, &hub.name)
                && known.iter().all(|end| !has(&end.name, &hub.name))
        };
        match (&all.iter().filter(is_added).collect::<Vec<_>>()[..], known) {
            ([only], _) => Some(only),
            ([], [only])
                if has(&self.name, "parent child hierarchy manager reports_to same_as") =>
            {
                Some(only)
            }
            _ => None,
        }
    }

    pub fn link<'a>(
        &'a self,
        mut columns: Vec<&'a Column>,
        all: &[Found],
    ) -> Result<Link, &'static str> {
        // A link keyed by its ends has no key of its own.
        let is_an_end = |column: &&Column| {
            self.table.primary_key.len() > 1 && Some(&column.name) == self.key.as_ref()
        };
        columns.splice(0..0, self.table.columns.iter().filter(is_an_end));
        let mut link = Link::default();
        let has_satellite =
            all.iter().any(|other| other.kind == Kind::Satellite && other.key == self.key);
        let known: Vec<&Found> =
            columns.iter().filter_map(|column| self.target(&column.name, all)).collect();
        for column in columns {
            let is_key = has(&snake(&column.name), HASH_MARKS);
            let by_role = || self.hub_of_role(&known, all).filter(|_| is_key);
            let Some(target) = self.target(&column.name, all).or_else(by_role) else {
                if is_key {
                    // An end without a hub is a finding, so the user is asked.
                    link.ends.push(End { role: Some(role_of(column).into()), ..End::default() });
                    continue;
                }
                let is_unique = self.table.unique_keys.iter().any(|key| key.contains(&column.name));
                if is_unique
                    || has_satellite
                    || has(&snake(&column.name), "no number line id seq sequence")
                {
                    link.child_key.push(key_part(column));
                } else {
                    link.kind = LinkKind::Transactional;
                    link.attributes.push(attribute(column));
                }
                continue;
            };
            let role = role_of(column);
            let is_own_name = role.is_empty() || target.key.as_ref() == Some(&column.name);
            let role =
                Model::unused_among(if is_own_name { &target.name } else { &role }, |role| {
                    link.ends.iter().any(|end| end.role_name() == role)
                });
            link.ends.push(End {
                role: (role != target.name).then_some(role),
                ..End::to(target.kind, target.name.clone())
            });
        }
        link.ends.get(1).ok_or("fewer than two of its columns hold a hub's key")?;
        Ok(link)
    }
}

fn role_of(column: &Column) -> String {
    let word = snake(&column.name).replace("hash_key", "hk");
    let words = word.split('_').filter(|part| !has(part, KEY_MARKS) && !has(part, "h hub id key"));
    words.collect::<Vec<_>>().join("_")
}
