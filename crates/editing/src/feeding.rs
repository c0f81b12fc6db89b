//! Maps a source table to an entity.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use vaultwright_diagram::is_placeholder;
use vaultwright_model::{
    Attribute, Edit, Entity, HubFeed, KeySource, Link, LinkFeed, Model, Name, Satellite,
};
use vaultwright_plan::Plan;

use crate::guess::{Guesser, column_like};
use crate::parts::{child_parts, parts_of, parts_of_end};

/// Feeds the entity from `SOURCE.TABLE`, with the obvious columns mapped. A satellite's parent is
/// fed from it too, and a satellite without attributes takes the columns that nothing uses yet.
pub fn feed_from(model: &Model, entity: &Entity, table: &Name) -> Edit {
    let hub_feed = || HubFeed {
        table: table.clone(),
        key: Guesser::new(model, table).key(&parts_of(model, entity.kind(), entity.name())),
    };
    let mut entity = entity.clone();
    match &mut entity {
        Entity::Hub(hub) => Arc::make_mut(hub).from.push(hub_feed()),
        Entity::Reference(reference) => Arc::make_mut(reference).from.push(hub_feed()),
        Entity::Link(link) => {
            let feed = link_feed(model, link, table);
            Arc::make_mut(link).from.push(feed);
        }
        Entity::Satellite(satellite) => return feed_satellite(model, satellite, table),
        Entity::Mart(_) => {}
    }
    Edit::Put(entity)
}

fn link_feed(model: &Model, link: &Link, table: &Name) -> LinkFeed {
    let mut guesser = Guesser::new(model, table);
    let keys =
        link.ends.iter().map(|end| (end.role_name(), guesser.key(&parts_of_end(model, end))));
    let keys = keys.collect();
    LinkFeed { table: table.clone(), keys, child_key: guesser.key(&child_parts(link)) }
}

fn feed_satellite(model: &Model, satellite: &Satellite, table: &Name) -> Edit {
    let mut satellite = satellite.clone();
    let parent = satellite.parent().and_then(|(kind, name)| model.find(kind, name));
    let unfed = parent.filter(|parent| !is_fed(model, parent, table));
    let mut edits: Vec<Edit> = unfed.iter().map(|it| feed_from(model, it, table)).collect();
    if let Some((_, source)) = model.table(table) {
        if satellite.from.is_none() && satellite.attributes.iter().all(is_placeholder) {
            satellite.attributes.clear();
        }
        for attribute in satellite.child_key.iter_mut().chain(&mut satellite.attributes) {
            let same = column_like(source, attribute.source_column());
            if let Some(column) = same.or(column_like(source, &attribute.name)) {
                attribute.set_source_column(column.clone());
            }
        }
    }
    (satellite.from, satellite.key) = (Some(table.clone()), Vec::new());
    if satellite.attributes.is_empty() && satellite.kind.has_attributes() {
        let mut fed = model.clone();
        fed.apply(Edit::All(edits.clone()));
        fed.apply(Edit::put(satellite.clone()));
        satellite.attributes =
            unused_columns(&fed, table).into_iter().map(Attribute::named).collect();
    }
    edits.push(Edit::put(satellite));
    Edit::All(edits)
}

/// Whether the table feeds the parent, by a feed of its own or through a link.
fn is_fed(model: &Model, parent: &Entity, table: &Name) -> bool {
    let plan = Plan::of(model);
    let mut feeds =
        plan.parents().filter(|it| plan.id_of(*it) == parent.id()).flat_map(|it| plan.feeds(it));
    // A feed that is not yet fully mapped is in no plan.
    let is_written = match parent {
        Entity::Hub(hub) => hub.from.iter().any(|feed| feed.table == *table),
        Entity::Reference(reference) => reference.from.iter().any(|feed| feed.table == *table),
        Entity::Link(link) => link.from.iter().any(|feed| feed.table == *table),
        Entity::Satellite(_) | Entity::Mart(_) => false,
    };
    is_written || feeds.any(|feed| plan.stages[feed.stage].full_name == *table)
}

/// The columns of `SOURCE.TABLE` that give no key or attribute, and do not steer its loads.
pub fn unused_columns(model: &Model, full_name: &Name) -> Vec<Name> {
    let Some((source, table)) = model.table(full_name) else { return Vec::new() };
    let hub_feeds = (model.hubs.iter().flat_map(|hub| &hub.from))
        .chain(model.references.iter().flat_map(|reference| &reference.from))
        .filter(|feed| feed.table == *full_name);
    let link_feeds =
        model.links.iter().flat_map(|link| &link.from).filter(|feed| feed.table == *full_name);
    let keys = hub_feeds
        .flat_map(|feed| &feed.key)
        .chain(link_feeds.flat_map(|feed| feed.keys.values().flatten().chain(&feed.child_key)));
    let attributes = (model.satellites.iter().filter(|it| it.from.as_ref() == Some(full_name)))
        .flat_map(|satellite| satellite.child_key.iter().chain(&satellite.attributes));
    let used: FxHashSet<&Name> = (keys.flat_map(KeySource::columns))
        .chain(attributes.map(Attribute::source_column))
        .chain(&table.ordered_by)
        .chain(table.deleted_when.iter().map(|test| &test.column))
        .chain(table.batch_column.as_ref().or(source.batch_column.as_ref()))
        .chain(table.record_source_column.as_ref().or(source.record_source_column.as_ref()))
        .chain(&table.extract_column)
        .collect();
    table.column_names().filter(|column| !used.contains(column)).cloned().collect()
}
