//! Maps what is obvious when things that have source tables are connected, and guesses nothing.

use std::sync::Arc;

use vaultwright_model::{
    Attribute, Edit, Entity, HubFeed, KeySource, Kind, Link, LinkFeed, Lookup, Model, Name,
    Satellite, Table,
};

use super::create::is_placeholder;

type Key = Vec<KeySource>;

/// The tables that deliver its keys, and how: its own feeds, then those of its links.
fn feeds(model: &Model, entity: &Entity) -> Vec<(Name, Key)> {
    let plain =
        |from: &[HubFeed]| from.iter().map(|feed| (feed.table.clone(), feed.key.clone())).collect();
    let mut all: Vec<(Name, Key)> = match entity {
        Entity::Hub(hub) => plain(&hub.from),
        Entity::Reference(reference) => plain(&reference.from),
        Entity::Link(link) => (link.from.iter())
            .map(|feed| {
                let ends = link.ends.iter().filter_map(|end| feed.keys.get(&end.role_name()));
                let named = link.child_key.iter().map(|part| KeySource::Column(part.name.clone()));
                let child_key = if feed.child_key.is_empty() {
                    named.collect()
                } else {
                    feed.child_key.clone()
                };
                (feed.table.clone(), ends.flatten().cloned().chain(child_key).collect())
            })
            .collect(),
        Entity::Satellite(_) | Entity::Mart(_) => Vec::new(),
    };
    for link in &model.links {
        for end in
            link.ends.iter().filter(|end| end.target() == Some((entity.kind(), entity.name())))
        {
            let keyed = |feed: &LinkFeed| {
                Some((feed.table.clone(), feed.keys.get(&end.role_name())?.clone()))
            };
            all.extend(link.from.iter().filter_map(keyed));
        }
    }
    all
}

pub fn is_fed(model: &Model, entity: &Entity) -> bool {
    !feeds(model, entity).is_empty()
}

pub fn is_fed_by(model: &Model, entity: &Entity, table: &str) -> bool {
    feeds(model, entity).iter().any(|(name, _)| name == table)
}

fn distinct<T: PartialEq>(all: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in all {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}

/// `key` with each of its columns replaced. Only columns and constants carry over to another table.
fn carried(key: &Key, replace: impl Fn(&Name) -> Option<KeySource>) -> Option<Key> {
    let part = |part: &KeySource| match part {
        KeySource::Column(column) => replace(column),
        KeySource::Value(_) => Some(part.clone()),
        _ => None,
    };
    key.iter().map(part).collect()
}

/// The ways in which `table` holds the entity's key: as mapped already, through foreign keys, or
/// failing both, in columns of the same names.
fn keys_in(model: &Model, entity: &Entity, table_name: &str) -> Vec<Key> {
    let Some((_, table)) = model.table(table_name) else { return Vec::new() };
    let feeds = feeds(model, entity);
    let mapped = feeds.iter().filter(|(name, _)| name == table_name).map(|(_, key)| key.clone());
    let referenced = table.foreign_keys.iter().filter_map(|foreign| {
        let (_, key) = feeds.iter().find(|(name, _)| *name == foreign.references)?;
        let to = if foreign.to.is_empty() {
            &model.table(&foreign.references)?.1.primary_key
        } else {
            &foreign.to
        };
        let pairs = foreign.columns.iter().cloned().zip(to.iter().cloned());
        carried(key, |column| match pairs.clone().find(|(_, theirs)| theirs == column) {
            Some((own, _)) => Some(KeySource::Column(own)),
            None => (!to.is_empty()).then(|| {
                KeySource::Lookup(Lookup {
                    table: foreign.references.clone(),
                    on: pairs.clone().collect(),
                    take: column.clone(),
                })
            }),
        })
    });
    let stated = distinct(mapped.chain(referenced));
    if !stated.is_empty() {
        return stated;
    }
    // Nearly every table has an `id` or a `code`, each meaning its own rows.
    let is_telling = |column: &Name| {
        !["id", "code", "key", "no", "number", "name"]
            .iter()
            .any(|it| column.eq_ignore_ascii_case(it))
    };
    let namesake = |column: &Name| {
        let found =
            table.column_names().find(|own| own.eq_ignore_ascii_case(column) && is_telling(own));
        found.cloned().map(KeySource::Column)
    };
    let source = |name: &str| name.split('.').next().map(Name::from);
    // A collision code says which system a key is from, so it holds only within that source.
    let carries = |(name, key): &&(Name, Key)| {
        source(name) == source(table_name)
            || !key.iter().any(|part| matches!(part, KeySource::Value(_)))
    };
    distinct(feeds.iter().filter(carries).filter_map(|(_, key)| carried(key, namesake)))
}

/// Adds to `feed` the keys that it lacks. Returns whether it then has them all.
fn complete(model: &Model, link: &Link, feed: &mut LinkFeed) -> bool {
    let lacking =
        |feed: &LinkFeed, end: &vaultwright_model::End| !feed.keys.contains_key(&end.role_name());
    for end in &link.ends {
        let Some(entity) = end.target().and_then(|(kind, name)| model.find(kind, name)) else {
            continue;
        };
        let mut ways = keys_in(model, &entity, &feed.table);
        ways.retain(|way| feed.keys.values().all(|used| used != way));
        let twins =
            link.ends.iter().filter(|other| other.target() == end.target() && lacking(feed, other));
        // Of a table's own key and its one reference to itself, the reference is the parent, which is first.
        let is_own = |way: &Key| matches!(&entity, Entity::Hub(hub) if hub.from.iter().any(|it| it.table == feed.table && it.key == *way));
        let is_clear = match (&ways[..], twins.count()) {
            ([_], 1) => true,
            ([own, _], 2) => is_own(own),
            _ => false,
        };
        if let Some(way) = ways.pop().filter(|_| is_clear && lacking(feed, end)) {
            feed.keys.insert(end.role_name(), way);
        }
    }
    link.ends.iter().all(|end| !lacking(feed, end))
}

/// A feed from that table, if it clearly holds the keys of all ends.
fn link_feed(model: &Model, link: &Link, table: &Name) -> Option<LinkFeed> {
    let mut feed = LinkFeed { table: table.clone(), ..LinkFeed::default() };
    complete(model, link, &mut feed).then_some(feed)
}

/// Completes the link's feeds, or gives it the one table that holds the keys of all its ends.
pub fn feed_link(model: &Model, link: &mut Link) {
    let mut from = std::mem::take(&mut link.from);
    for feed in &mut from {
        complete(model, link, feed);
    }
    if from.is_empty() && link.ends.len() >= 2 {
        let ends: Vec<Entity> = link
            .ends
            .iter()
            .filter_map(|end| end.target())
            .filter_map(|(kind, name)| model.find(kind, name))
            .collect();
        let own =
            |hub: &Entity| if let Entity::Hub(hub) = hub { hub.from.clone() } else { Vec::new() };
        let nearest = distinct(ends.iter().flat_map(own).map(|feed| feed.table));
        let all: Vec<Name> =
            model.tables().map(|(source, table)| source.full_name(table)).collect();
        let able = |tables: &[Name]| -> Vec<LinkFeed> {
            tables.iter().filter_map(|table| link_feed(model, link, table)).collect()
        };
        from = able(&nearest);
        if from.is_empty() && ends.iter().all(|end| is_fed(model, end)) {
            from = able(&all);
        }
        if from.len() > 1 {
            from.clear();
        } else if !from.is_empty() {
            link.attributes.retain(|attribute| !is_placeholder(attribute));
        }
    }
    link.from = from;
}

/// The columns that are no key, steer no load and are in no satellite yet.
fn unused_columns(model: &Model, name: &Name, table: &Table) -> Vec<Name> {
    let hub_feeds = model
        .hubs
        .iter()
        .flat_map(|hub| &hub.from)
        .chain(model.references.iter().flat_map(|it| &it.from));
    let link_feeds =
        model.links.iter().flat_map(|link| &link.from).filter(|feed| feed.table == *name);
    let keys = (hub_feeds.filter(|feed| feed.table == *name).flat_map(|feed| &feed.key))
        .chain(link_feeds.flat_map(|feed| feed.keys.values().flatten().chain(&feed.child_key)));
    let satellites = model.satellites.iter().filter(|it| it.from.as_ref() == Some(name));
    let links = model.links.iter().filter(|link| link.from.iter().any(|feed| feed.table == *name));
    let source = model.table(name).map(|(source, _)| source);
    let used: Vec<&Name> = (keys.flat_map(KeySource::columns))
        .chain(
            satellites
                .flat_map(|it| it.attributes.iter().chain(&it.child_key))
                .map(Attribute::source_column),
        )
        .chain(links.clone().flat_map(|link| &link.attributes).map(Attribute::source_column))
        .chain(links.flat_map(|link| &link.child_key).map(|part| &part.name))
        .chain(table.foreign_keys.iter().flat_map(|key| &key.columns))
        .chain(&table.ordered_by)
        .chain(table.deleted_when.iter().map(|test| &test.column))
        .chain(
            [&table.record_source_column, &table.batch_column, &table.extract_column]
                .into_iter()
                .flatten(),
        )
        .chain(
            source
                .into_iter()
                .flat_map(|it| it.record_source_column.iter().chain(&it.batch_column)),
        )
        .collect();
    table.column_names().filter(|column| !used.contains(column)).cloned().collect()
}

/// Gives a satellite that was only drawn the one table of its parent that suits it.
pub fn feed_satellite(model: &Model, satellite: &mut Satellite, parent: &Entity) {
    let own: Vec<&Name> = match parent {
        Entity::Hub(hub) => hub.from.iter().map(|feed| &feed.table).collect(),
        Entity::Link(link) => link.from.iter().map(|feed| &feed.table).collect(),
        Entity::Reference(reference) => reference.from.iter().map(|feed| &feed.table).collect(),
        Entity::Satellite(_) | Entity::Mart(_) => Vec::new(),
    };
    let is_blank =
        satellite.kind.has_attributes() && satellite.attributes.iter().all(is_placeholder);
    let suits = |name: &Name| {
        let (_, table) = model.table(name)?;
        let attributes = match is_blank {
            true => unused_columns(model, name, table).into_iter().map(Attribute::named).collect(),
            false => satellite.attributes.clone(),
        };
        let is_there =
            |it: &Attribute| table.column_names().any(|column| column == it.source_column());
        let fits = attributes.iter().chain(&satellite.child_key).all(is_there)
            && !(is_blank && attributes.is_empty());
        fits.then(|| (name.clone(), attributes))
    };
    if let [(table, attributes)] =
        &distinct(own).into_iter().filter_map(suits).collect::<Vec<_>>()[..]
    {
        (satellite.from, satellite.attributes) = (Some(table.clone()), attributes.clone());
        satellite.delivers = None;
    }
}

/// Makes `table` feed `parent`, so that a satellite from that table can hang on it.
pub fn feed_parent(model: &Model, parent: &Entity, table: &Name) -> Result<Vec<Edit>, String> {
    if is_fed_by(model, parent, table) {
        return Ok(Vec::new());
    }
    let name = parent.name();
    let unclear = || match parent.kind() {
        Kind::Link => format!(
            "{table} does not feed {name}. Map the keys of its ends in the inspector first."
        ),
        _ => format!("{table} does not feed {name}. Drop its key column on {name} first."),
    };
    let feed = || match &keys_in(model, parent, table)[..] {
        [key] => Ok(HubFeed { table: table.clone(), key: key.clone() }),
        _ => Err(unclear()),
    };
    let mut fed = parent.clone();
    match &mut fed {
        Entity::Hub(hub) => Arc::make_mut(hub).from.push(feed()?),
        Entity::Reference(reference) => Arc::make_mut(reference).from.push(feed()?),
        Entity::Link(link) => {
            let feed = link_feed(model, link, table).ok_or_else(unclear)?;
            Arc::make_mut(link).from.push(feed);
        }
        Entity::Satellite(_) | Entity::Mart(_) => return Err(unclear()),
    }
    Ok(vec![Edit::Put(fed)])
}
