//! The naming of an existing vault: what its table names say, and the patterns that give them again.

use std::collections::BTreeMap;

use vaultwright_model::{Kind, LetterCase, Name, Naming, Slot};

use crate::words::snake;

const MARKS: [(Kind, &[&str]); 6] = [
    (Kind::Pit, &["pit"]),
    (Kind::Bridge, &["bridge", "brg", "br"]),
    (Kind::Hub, &["hub", "h"]),
    (Kind::Link, &["link", "lnk", "l", "hlink", "tlink", "nhl", "sal", "nl"]),
    (Kind::Satellite, &["sat", "s", "hsat", "lsat", "msat", "esat", "mas", "ms", "es", "rsat"]),
    (Kind::Reference, &["ref", "r"]),
];

/// The kind that a table's first or last word marks, and its name without that word.
pub fn marked(table: &str) -> Option<(Kind, Name)> {
    let name = snake(table);
    let at_start = name.split_once('_');
    let at_end = name.rsplit_once('_').map(|(rest, mark)| (mark, rest));
    let kind_of = |(mark, rest): (&str, &str)| {
        MARKS.iter().find(|(_, marks)| marks.contains(&mark)).map(|(kind, _)| (*kind, rest.into()))
    };
    // `hub_pit` is a hub, but `h_customer_pit` is the PIT of one.
    let is_mart = |(kind, rest): &(Kind, Name)| {
        matches!(kind, Kind::Pit | Kind::Bridge) && rest.contains('_')
    };
    let by_end = at_end.and_then(kind_of);
    by_end.clone().filter(is_mart).or(at_start.and_then(kind_of)).or(by_end)
}

/// Counts the patterns that physical names follow.
#[derive(Default)]
pub struct Patterns {
    votes: BTreeMap<Slot, BTreeMap<String, usize>>,
    physical: Vec<Name>,
}

impl Patterns {
    /// `physical` is what the vault calls that slot of the entity `name`.
    pub fn observe(&mut self, slot: Slot, physical: &str, name: &str) {
        self.physical.push(physical.into());
        let pattern =
            format!("_{}_", snake(physical)).replacen(&format!("_{name}_"), "_{name}_", 1);
        let is_shared = matches!(slot, Slot::LoadDate | Slot::RecordSource | Slot::Hashdiff);
        if is_shared || pattern.contains("{name}") {
            *self
                .votes
                .entry(slot)
                .or_default()
                .entry(pattern.trim_matches('_').into())
                .or_default() += 1;
        }
    }

    pub fn observe_table(&mut self, kind: Kind, physical: &str, name: &str) {
        let slots: &[Slot] = match kind {
            Kind::Hub => &[Slot::Hub],
            Kind::Link => {
                &[Slot::Link, Slot::HierarchicalLink, Slot::SameAsLink, Slot::TransactionalLink]
            }
            Kind::Satellite => &[Slot::Satellite],
            Kind::Reference => &[Slot::Reference],
            Kind::Pit => &[Slot::Pit],
            Kind::Bridge => &[Slot::Bridge],
            Kind::Dimension => &[Slot::Dimension],
            Kind::Fact => &[Slot::Fact],
        };
        slots.iter().for_each(|&slot| self.observe(slot, physical, name));
    }

    pub fn naming(self) -> Naming {
        let mut naming = Naming::default();
        for (slot, votes) in self.votes {
            let best =
                votes.into_iter().max_by_key(|(_, count)| *count).map(|(pattern, _)| pattern);
            naming.patterns.extend(
                best.filter(|best| best != naming.pattern(slot)).map(|best| (slot, best.into())),
            );
        }
        // All capitals are how most platforms show a name that was never quoted.
        let is_pascal = |name: &Name| {
            !name.contains('_')
                && name.starts_with(char::is_uppercase)
                && name.contains(char::is_lowercase)
        };
        naming.case = (2 * self.physical.iter().filter(|name| is_pascal(name)).count()
            > self.physical.len())
        .then_some(LetterCase::Pascal);
        naming
    }
}
