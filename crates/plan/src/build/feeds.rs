//! The feeds that the model writes down, and those that a link's feed brings to its ends.

use vaultwright_model::{Attribute, HubFeed, KeySource, LinkFeed};

use super::{Builder, Place, Resolved, all};
use crate::{Fault, Feed, Key, KeyIx, Parent, StageIx, Stored};

impl Builder<'_> {
    pub(super) fn add_written_feeds(&mut self) {
        for hub in 0..self.keyed.len() {
            let keyed = self.keyed[hub];
            for (index, feed) in keyed.from.iter().enumerate() {
                let added =
                    self.add_hub_feed(hub, feed, Place::of(keyed.id).field("from").item(index));
                self.note_written(Parent::Hub(hub), added.is_ok());
            }
        }
        // In the model's order, which decides whose record source a hub's new key gets.
        let positions = self.links.iter().enumerate().map(|(index, link)| (link.id, index));
        let positions: rustc_hash::FxHashMap<_, _> = positions.collect();
        for written in &self.model.links {
            let Some(&link) = positions.get(&written.id) else { continue };
            for (index, feed) in written.from.iter().enumerate() {
                let added =
                    self.add_link_feed(link, feed, Place::of(written.id).field("from").item(index));
                self.note_written(Parent::Link(link), added.is_ok());
            }
        }
    }

    pub(super) fn note_written(&mut self, parent: Parent, is_sound: bool) {
        let is_news = self.written.insert(parent) | (!is_sound && self.lost_feed.insert(parent));
        if let (Parent::Link(link), true) = (parent, is_news) {
            for index in 0..self.plan.links[link].ends.len() {
                self.note_written(self.plan.links[link].ends[index].target, is_sound);
            }
        }
    }

    fn add_hub_feed(&mut self, hub: usize, feed: &HubFeed, place: Place<'_>) -> Resolved<()> {
        let stage = self.find_stage(&feed.table, place.field("table"))?;
        let (parent, at) = (Parent::Hub(hub), place.field("key"));
        for reading in self.readings(stage, feed.key.iter(), at)? {
            let key = self.key_of(parent, self.keyed[hub].name, &feed.key, reading, at)?;
            self.add_feed(parent, Feed { stage, key, is_own: true, payload: Vec::new() });
        }
        Ok(())
    }

    fn add_link_feed(&mut self, link: usize, feed: &LinkFeed, place: Place<'_>) -> Resolved<()> {
        let stage = self.find_stage(&feed.table, place.field("table"))?;
        let (written, ends) = (self.links[link], self.plan.links[link].ends.clone());
        let (table, at_keys) = (&feed.table, place.field("keys"));
        for role in feed.keys.keys().filter(|role| ends.iter().all(|end| end.role != **role)) {
            self.report(
                at_keys.field(role),
                Fault::UnknownRole { table: table.clone(), role: role.clone() },
            );
        }
        let by_name: Vec<KeySource> =
            written.child_key.iter().map(|it| KeySource::Column(it.name.clone())).collect();
        let child_key = if feed.child_key.is_empty() { &by_name } else { &feed.child_key };
        for reading in
            self.readings(stage, feed.keys.values().flatten().chain(child_key), at_keys)?
        {
            let keys = all(ends.iter().map(|end| match feed.keys.get(&end.role) {
                Some(sources) => {
                    self.key_of(end.target, &end.role, sources, reading, at_keys.field(&end.role))
                }
                None => Err(self.report(
                    at_keys,
                    Fault::UnmappedRole { table: table.clone(), role: end.role.clone() },
                )),
            }))?;
            let key = self.link_key(link, keys, child_key, reading, place.field("child_key"))?;
            self.add_own_link_feed(link, stage, key)?;
        }
        Ok(())
    }

    pub(super) fn add_own_link_feed(
        &mut self,
        link: usize,
        stage: StageIx,
        key: KeyIx,
    ) -> Resolved<()> {
        let place = Place::of(self.links[link].id);
        let at = place.field("attributes");
        let mut payload = self.stored(stage, self.payload_of(link), at)?;
        if let Some(first) = self.plan.links[link].feeds.first().map(|feed| feed.payload.clone()) {
            for (index, (stored, first)) in payload.iter_mut().zip(first).enumerate() {
                stored.data_type = first.data_type;
                self.check_stored(stage, stored, at.item(index))?;
            }
        }
        self.add_feed(Parent::Link(link), Feed { stage, key, is_own: true, payload });
        Ok(())
    }

    /// Adds the feed, unless it is known, and those that come with it.
    pub(super) fn add_feed(&mut self, parent: Parent, feed: Feed) {
        let (stage, key) = (feed.stage, feed.key);
        let feeds = match parent {
            Parent::Hub(hub) => &mut self.plan.hubs[hub].feeds,
            Parent::Link(link) => &mut self.plan.links[link].feeds,
        };
        if let Some(known) = feeds.iter().position(|it| (it.stage, it.key) == (stage, key)) {
            if feed.is_own && !feeds[known].is_own {
                feeds.remove(known);
                feeds.push(feed);
            }
            return;
        }
        feeds.push(feed);
        if let (Parent::Link(link), Key::Composite { ends, .. }) =
            (parent, &self.plan.stages[stage].keys[key])
        {
            for (index, key) in ends.clone().into_iter().enumerate() {
                let target = self.plan.links[link].ends[index].target;
                self.add_feed(target, Feed { stage, key, is_own: false, payload: Vec::new() });
            }
        }
    }

    pub(super) fn stored(
        &mut self,
        stage: StageIx,
        attributes: &[Attribute],
        place: Place<'_>,
    ) -> Resolved<Vec<Stored>> {
        all(attributes.iter().enumerate().map(|(index, attribute)| {
            let column = self.use_column(stage, attribute.source_column(), place.item(index))?;
            let stored = Stored {
                name: attribute.name.clone(),
                column,
                data_type: attribute.data_type.unwrap_or(self.type_of(stage, column)),
                in_hashdiff: attribute.in_hashdiff,
                personal: attribute.personal,
                erasure: None,
            };
            self.check_stored(stage, &stored, place.item(index)).map(|()| stored)
        }))
    }

    fn check_stored(&mut self, stage: StageIx, stored: &Stored, place: Place<'_>) -> Resolved<()> {
        let (wanted, given) = (stored.data_type, self.type_of(stage, stored.column));
        if wanted.can_store(given) {
            return Ok(());
        }
        Err(self
            .report(place, Fault::AttributeType { attribute: stored.name.clone(), wanted, given }))
    }
}
