//! Hubs, reference tables and links: their keys, and what feeds them.

use std::collections::BTreeSet;

use vaultwright_model::{Attribute, Hub, Id, KeyPart, Link, Reference};
use vaultwright_plan::{Feed, Parent, Role, Spelling, StageIx};

use super::{Comparison, listed};
use crate::Impact::{Breaking, Migration, Safe};
use crate::pairs::Pairs;
use crate::{KeptTable, Retype};

const OTHER_KEYS: &str = "new rows would not match the stored keys";

impl Comparison<'_> {
    fn planned(&self, old: Id, new: Id) -> Option<(Parent, Parent)> {
        Some((*self.old_parents.get(&old)?, *self.new_parents.get(&new)?))
    }

    /// Whether the new plan's parent is the old plan's.
    pub(super) fn is_same_parent(&self, old: Parent, new: Parent) -> bool {
        self.origins.get(&self.new.id_of(new)) == Some(&self.old.id_of(old))
    }

    pub(super) fn hub(&mut self, old: &Hub, new: &Hub) {
        self.entity("hub", new.id, old, new);
        self.fields(
            old,
            new,
            "",
            &["case_sensitive", "tenant"].map(|it| (it, Breaking, OTHER_KEYS)),
        );
        self.key("business key", &old.key, &new.key);
        self.parent(old.id, new.id, &Pairs::of(&[], &[]));
    }

    pub(super) fn reference(&mut self, old: &Reference, new: &Reference) {
        self.entity("reference table", new.id, old, new);
        self.fields(old, new, "", &[("case_sensitive", Breaking, OTHER_KEYS)]);
        self.key("key", &old.key, &new.key);
        let attributes = Pairs::of(&old.attributes, &new.attributes);
        self.attributes(&attributes, "");
        self.parent(old.id, new.id, &attributes);
        self.stored_history(old.id, new.id, &Pairs::of(&[], &[]), &attributes);
    }

    pub(super) fn link(&mut self, old: &Link, new: &Link) {
        self.entity("link", new.id, old, new);
        self.fields(old, new, "", &[("kind", Migration, "")]);
        self.key("dependent child key", &old.child_key, &new.child_key);
        let attributes = Pairs::of(&old.attributes, &new.attributes);
        self.attributes(&attributes, super::attributes::NEVER_CHANGES);
        let ends = Pairs::of(&old.ends, &new.ends).or_by_place();
        let has_same_targets = match self.planned(old.id, new.id) {
            Some((Parent::Link(old), Parent::Link(new))) => (self.old.links[old].ends.iter())
                .zip(&self.new.links[new].ends)
                .all(|(old, new)| self.is_same_parent(old.target, new.target)),
            _ => true,
        };
        if !ends.is_in_step() || !has_same_targets {
            let shown = |link: &Link| {
                listed(link.ends.iter().map(|end| match (end.target(), &end.role) {
                    (Some((_, target)), Some(role)) => format!("{target} as {role}"),
                    _ => end.role_name().into(),
                }))
            };
            self.say(
                Breaking,
                format!("changes its ends from ({}) to ({}): {OTHER_KEYS}", shown(old), shown(new)),
            );
            return;
        }
        for (old, new) in ends.kept().filter(|(old, new)| old != new) {
            if old.role_name() != new.role_name() {
                self.say(
                    Migration,
                    format!("renames the role {} to {}", old.role_name(), new.role_name()),
                );
            }
            self.fields(
                old,
                new,
                &format!(" of {}", new.role_name()),
                &["description", "driving"].map(|it| (it, Safe, "")),
            );
        }
        self.parent(old.id, new.id, &attributes);
    }

    fn key(&mut self, what: &str, old: &[KeyPart], new: &[KeyPart]) {
        let parts = Pairs::of(old, new).or_by_place();
        if !parts.is_in_step() {
            let [old, new] = [old, new].map(|parts| listed(parts.iter().map(|it| &it.name)));
            return self.say(
                Breaking,
                format!("changes its {what} from ({old}) to ({new}): {OTHER_KEYS}"),
            );
        }
        for (old, new) in parts.kept().filter(|(old, new)| old != new) {
            if old.name != new.name {
                self.say(Migration, format!("renames the key part {} to {}", old.name, new.name));
            }
            self.fields(old, new, &format!(" of {}", new.name), &[("description", Safe, "")]);
            if self.old.type_in_key(old.data_type) != self.old.type_in_key(new.data_type) {
                let (name, from, to) = (&new.name, old.data_type, new.data_type);
                self.say(Breaking, format!("changes {name} from {from} to {to}: {OTHER_KEYS}"));
            }
        }
    }

    fn parent(&mut self, old: Id, new: Id, attributes: &Pairs<'_, Attribute>) {
        let Some((from, to)) = self.planned(old, new) else { return };
        let (old, new) = (self.old, self.new);
        let kept = self.keep(KeptTable::of(old.table(from), new.table(to), |role| match role {
            Role::Attribute(index) => attributes.origins[index].map(Role::Attribute),
            role => Some(role),
        }));
        self.types(&kept);
        if let (Parent::Hub(from), Parent::Hub(to)) = (from, to) {
            let (old, new) = (&old.hubs[from], &new.hubs[to]);
            self.keep_as_is(old.early_keys.as_ref(), new.early_keys.as_ref());
            self.keep_as_is(old.erased.as_ref(), new.erased.as_ref());
            if old.erased.is_some() && new.erased.is_none() {
                self.say(
                    Migration,
                    "has no personal attribute any more, so loads ignore its erased keys",
                );
            }
        }
        if let Some((old, new)) = old.feeds(from).first().zip(new.feeds(to).first()) {
            self.pair_implied_columns(
                (old.stage, &old.payload),
                (new.stage, &new.payload),
                attributes,
            );
        }
        self.feeds(old.feeds(from), new.feeds(to));
    }

    pub(super) fn types(&mut self, kept: &KeptTable) {
        for column in &kept.columns {
            let (name, from, to) =
                (&column.new.name, column.old.column_type, column.new.column_type);
            match (column.new.role, column.retype) {
                (Role::Order(_) | Role::System(_), _) | (_, Retype::Same) => {}
                (_, Retype::Widen) => self.say(Migration, format!("widens {name} from {from} to {to}")),
                (_, Retype::Convert) => self.say(Migration, format!("converts {name} from {from} to {to}")),
                (_, Retype::Lossy) => self.say(
                    Breaking,
                    format!("changes {name} from {from} to {to}: stored values may not fit; keep the type, or add a column under a new name"),
                ),
            }
        }
    }

    fn feeds(&mut self, old: &[Feed], new: &[Feed]) {
        let keys =
            |spelling: &Spelling<'_>, feeds: &[Feed], stage: Option<StageIx>| -> BTreeSet<String> {
                let from_there = feeds.iter().filter(|feed| Some(feed.stage) == stage);
                from_there.map(|feed| spelling.key(feed.stage, feed.key)).collect()
            };
        let stages = |feeds: &[Feed]| feeds.iter().map(|feed| feed.stage).collect::<BTreeSet<_>>();
        let mut lost = stages(old);
        for stage in stages(new) {
            let origin = self.stages.get(&stage).copied();
            lost.retain(|it| Some(*it) != origin);
            let before = keys(&self.renamed, old, origin);
            let after = keys(&self.new.spelling(), new, Some(stage));
            let (gone, added) =
                (listed(before.difference(&after)), listed(after.difference(&before)));
            let table = &self.new.stages[stage].full_name;
            match (gone.is_empty(), added.is_empty()) {
                (true, true) => {}
                (true, false) => self.say(Migration, format!("is also fed by {table} {added}")),
                (false, true) => self.say(Migration, format!("is no longer fed by {table} {gone}")),
                (false, false) => self.other_mapping(stage, &gone, &added),
            }
        }
        for stage in lost {
            self.say(
                Migration,
                format!("is no longer fed by {}", self.old.stages[stage].full_name),
            );
        }
    }

    pub(super) fn other_mapping(&mut self, stage: StageIx, old: &str, new: &str) {
        let table = &self.new.stages[stage].full_name;
        self.say(
            Breaking,
            format!("takes its key in {table} from {new}, not {old}: {OTHER_KEYS}; if a column was only renamed, give it a `was`"),
        );
    }
}
