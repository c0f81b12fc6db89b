//! The PITs and bridges of an existing vault, from the keys that their tables hold.

use vaultwright_model::{Bridge, End, Hop, Kind, Link, Name, Pit, Table};

use crate::report::Vault;
use crate::words::{has, snake, without_last};

pub fn pit_on((kind, parent): (Kind, &Name), name: Name, satellites: Vec<Name>) -> Pit {
    let of = |wanted| (kind == wanted).then(|| parent.clone());
    Pit { name, hub: of(Kind::Hub), link: of(Kind::Link), satellites, ..Pit::default() }
}

/// `keys` are the hubs and links whose keys the table holds, in the order of its columns.
pub fn add_pit(
    name: Name,
    table: &Table,
    keys: &[(Kind, &Name)],
    vault: &mut Vault,
) -> Result<(), &'static str> {
    let parent = *keys.first().ok_or("it holds no hub's or link's key")?;
    let own =
        || vault.satellites.iter().filter(|it| it.parent() == Some(parent)).map(|it| &it.name);
    let mut satellites: Vec<Name> = Vec::new();
    // Each satellite has a column for its load date, which the parent's own key is not.
    for column in table.columns.iter().filter(|column| column.data_type.is_point_in_time()) {
        let word = snake(&column.name);
        let named = own().filter(|name| has(&word, name)).max_by_key(|name| name.len());
        satellites.extend(named.filter(|name| !satellites.contains(name)).cloned());
    }
    satellites.first().ok_or("its columns name no satellite")?;
    // A logarithmic calendar has a table for each level.
    let whole = without_last(&name, "daily weekly monthly yearly");
    let known = vault.pits.iter().find(|it| it.name == whole);
    if !known.is_some_and(|it| it.parent() == Some(parent) && it.satellites == satellites) {
        let name = if known.is_some() { name.clone() } else { whole.into() };
        vault.pits.push(Pit {
            description: table.description.clone(),
            ..pit_on(parent, name, satellites)
        });
    }
    Ok(())
}

pub fn bridge(
    name: Name,
    table: &Table,
    keys: &[(Kind, &Name)],
    vault: &Vault,
) -> Result<Bridge, &'static str> {
    let of = |wanted| keys.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, name)| *name);
    let (hubs, named): (Vec<&Name>, Vec<&Name>) =
        (of(Kind::Hub).collect(), of(Kind::Link).collect());
    let start = *hubs.first().ok_or("it holds no hub's key")?;
    // A bridge that holds only the keys of hubs goes by the links between them.
    let mut open: Vec<&Link> =
        vault.links.iter().filter(|link| named.is_empty() || named.contains(&&link.name)).collect();
    let (mut here, mut ahead, mut path) = (start, hubs[1..].to_vec(), Vec::new());
    while let Some((at, hop, next)) = next_hop(&open, here, &ahead, !named.is_empty()) {
        open.remove(at);
        ahead.retain(|hub| *hub != next);
        path.push(hop);
        here = next;
    }
    if path.is_empty() || !(if named.is_empty() { ahead.is_empty() } else { open.is_empty() }) {
        return Err("its keys form no single path of links");
    }
    Ok(Bridge {
        name,
        description: table.description.clone(),
        hub: Some(start.clone()),
        path,
        ..Bridge::default()
    })
}

/// The link that leads on from a hub: to another open link, else to one of the hubs ahead.
fn next_hop<'a>(
    open: &[&'a Link],
    here: &Name,
    ahead: &[&Name],
    must_pass_all: bool,
) -> Option<(usize, Hop, &'a Name)> {
    let leads = |(at, link): (usize, &&'a Link)| {
        let entry = link.ends.iter().position(|end| end.hub.as_ref() == Some(here))?;
        let goes_on = |hub: &Name| {
            let mut others =
                open.iter().filter(|other| other.name != link.name).flat_map(|other| &other.ends);
            must_pass_all && others.any(|end| end.hub.as_ref() == Some(hub))
        };
        let exits = link.ends.iter().enumerate().filter(|(at, _)| *at != entry);
        let ranked = exits.filter_map(|(_, end)| {
            let hub = end.hub.as_ref()?;
            let place =
                ahead.iter().position(|it| *it == hub).or(must_pass_all.then_some(usize::MAX))?;
            Some(((!goes_on(hub), place), end, hub))
        });
        let (rank, exit, hub) = ranked.min_by_key(|(rank, ..)| *rank)?;
        let is_unclear = link.ends.iter().filter(|end| end.hub.as_ref() == Some(here)).count() > 1;
        let from = is_unclear.then(|| End::role_name(&link.ends[entry]));
        let to = (link.ends.len() > 2).then(|| exit.role_name());
        Some((rank, at, Hop { name: link.name.clone(), from, to }, hub))
    };
    let (_, at, hop, hub) =
        open.iter().enumerate().filter_map(leads).min_by_key(|(rank, ..)| *rank)?;
    Some((at, hop, hub))
}
