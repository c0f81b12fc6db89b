//! Records `was` as things are renamed, so that a migration renames them and keeps their rows.
//!
//! `was` holds the first name that a thing was issued under, whatever it was called since: the
//! editor cannot know which version a vault is at, and every version agrees on that name. Renaming
//! back clears it, and what no issued version has needs none.

use std::sync::Arc;

use crate::{
    Attribute, Column, Computed, End, Hub, Id, KeyPart, Link, Model, Name, Reference, Satellite,
    Source, Table,
};

/// Something that has a `was`.
pub trait Named {
    fn name(&self) -> Name;
    fn was(&self) -> Option<&Name>;
    fn set_was(&mut self, was: Option<Name>);
}

macro_rules! named {
    ($name:ident, $($type:ty),*) => {$(
        impl Named for $type {
            fn name(&self) -> Name {
                named!(@$name self)
            }

            fn was(&self) -> Option<&Name> {
                self.was.as_ref()
            }

            fn set_was(&mut self, was: Option<Name>) {
                self.was = was;
            }
        }
    )*};
    (@name $it:ident) => { $it.name.clone() };
    (@role $it:ident) => { $it.role_name() };
}
named!(name, Hub, Link, Satellite, Reference, Source, Table, Attribute, KeyPart, Column, Computed);
named!(role, End);

impl<T: Named + Clone> Named for Arc<T> {
    fn name(&self) -> Name {
        T::name(self)
    }

    fn was(&self) -> Option<&Name> {
        T::was(self)
    }

    fn set_was(&mut self, was: Option<Name>) {
        Arc::make_mut(self).set_was(was);
    }
}

/// `first` is the name under which it was issued. A `was` that the edit itself stated stands.
fn note<T: Named>(before: &T, after: &mut T, first: Option<Name>) {
    let is_stated = after.was().is_some() && after.was() != before.was();
    if before.name() != after.name() && !is_stated {
        let name = after.name();
        after.set_was(before.was().cloned().or(first).filter(|first| *first != name));
    }
}

/// In a list with no ids, a rename is a new name in one place, with all others as they were.
fn note_in<T: Named>(
    before: &[T],
    after: &mut [T],
    issued: &[T],
    is_same: impl Fn(&T, &T) -> bool,
) {
    let mut renamed =
        before.iter().zip(&*after).enumerate().filter(|(_, (a, b))| a.name() != b.name());
    let (Some((index, (old, new))), None) = (renamed.next(), renamed.next()) else { return };
    if before.len() == after.len() && is_same(old, new) {
        let name = old.name();
        let is_issued = issued.iter().any(|it| it.name() == name || it.was() == Some(&name));
        note(old, &mut after[index], is_issued.then_some(name));
    }
}

/// Calls `parts` for each item that the edit changed, and that was issued.
fn note_all<T: Named + Clone>(
    before: &[Arc<T>],
    after: &mut [Arc<T>],
    issued: &[Arc<T>],
    id: impl Fn(&T) -> Id,
    parts: impl Fn(&T, &mut T, &T),
) {
    for (index, new) in after.iter_mut().enumerate() {
        if before.get(index).is_some_and(|old| Arc::ptr_eq(old, new)) {
            continue;
        }
        let find = |list: &'_ [Arc<T>]| {
            list.get(index).into_iter().chain(list).find(|it| id(it) == id(new)).cloned()
        };
        let Some(old) = find(before) else {
            // A copy must not lay claim to the rows of its original.
            if new.was().is_some() && before.iter().any(|it| it.was() == new.was()) {
                new.set_was(None);
            }
            continue;
        };
        if !Arc::ptr_eq(&old, new) {
            let issued = find(issued);
            note(&old, new, issued.as_ref().map(|it| it.was().cloned().unwrap_or(it.name())));
            issued.iter().for_each(|issued| parts(&old, Arc::make_mut(new), issued));
        }
    }
}

/// An attribute that now reads another column under another name was replaced, not renamed.
fn note_attributes(
    before: &[Attribute],
    after: &mut [Attribute],
    issued: &[Attribute],
    is_fed: bool,
) {
    note_in(before, after, issued, |old, new| {
        !is_fed || old.source_column() == new.source_column()
    });
}

pub(crate) fn record(before: &Model, after: &mut Model, issued: &Model) {
    note_all(
        &before.hubs,
        &mut after.hubs,
        &issued.hubs,
        |it| it.id,
        |old, new, issued| {
            note_in(&old.key, &mut new.key, &issued.key, |_, _| true);
        },
    );
    note_all(
        &before.links,
        &mut after.links,
        &issued.links,
        |it| it.id,
        |old, new, issued| {
            note_in(&old.ends, &mut new.ends, &issued.ends, |old, new| {
                old.target() == new.target()
            });
            note_in(&old.child_key, &mut new.child_key, &issued.child_key, |_, _| true);
            note_attributes(
                &old.attributes,
                &mut new.attributes,
                &issued.attributes,
                !old.from.is_empty(),
            );
        },
    );
    let satellites = |old: &Satellite, new: &mut Satellite, issued: &Satellite| {
        note_attributes(&old.child_key, &mut new.child_key, &issued.child_key, old.from.is_some());
        note_attributes(
            &old.attributes,
            &mut new.attributes,
            &issued.attributes,
            old.from.is_some(),
        );
    };
    note_all(&before.satellites, &mut after.satellites, &issued.satellites, |it| it.id, satellites);
    let references = |old: &Reference, new: &mut Reference, issued: &Reference| {
        note_in(&old.key, &mut new.key, &issued.key, |_, _| true);
        note_attributes(
            &old.attributes,
            &mut new.attributes,
            &issued.attributes,
            !old.from.is_empty(),
        );
    };
    note_all(&before.references, &mut after.references, &issued.references, |it| it.id, references);
    let columns = |old: &Table, new: &mut Table, issued: &Table| {
        note_in(&old.columns, &mut new.columns, &issued.columns, |_, _| true);
        note_in(&old.computed, &mut new.computed, &issued.computed, |_, _| true);
    };
    note_all(
        &before.sources,
        &mut after.sources,
        &issued.sources,
        |it| it.id,
        |old, new, issued| {
            note_all(&old.tables, &mut new.tables, &issued.tables, |it| it.id, columns);
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Edit, Entity, History, file};

    fn opened() -> History {
        let text = "format: 1
sources: [{name: s, tables: [{name: t, columns: [{name: city}, {name: email}]}]}]
hubs: [{name: a}]
satellites: [{name: x, hub: a, from: s.t, attributes: [city]}]";
        History::new(file::read(text).unwrap())
    }

    /// Renames the last hub, and gives its `was`.
    fn rename(history: &mut History, name: &str) -> Option<Name> {
        let hub = Entity::Hub(history.model().hubs.last().unwrap().clone());
        history.apply(Edit::rename(&hub, name));
        history.model().hubs.last().unwrap().was.clone()
    }

    fn put_attribute(history: &mut History, name: &str, column: &str) -> Option<Name> {
        let mut satellite = Satellite::clone(&history.model().satellites[0]);
        satellite.attributes[0].name = name.into();
        satellite.attributes[0].set_source_column(column.into());
        history.apply(Edit::put(satellite));
        history.model().satellites[0].attributes[0].was.clone()
    }

    #[test]
    fn the_first_name_stays_until_it_is_taken_back() {
        let mut history = opened();
        assert_eq!(rename(&mut history, "b"), Some("a".into()));
        history.issue();
        assert_eq!(rename(&mut history, "c"), Some("a".into()));
        assert_eq!(rename(&mut history, "a"), None);
        assert_eq!(rename(&mut history, "ab"), Some("a".into()));
    }

    #[test]
    fn what_was_never_issued_has_no_earlier_name() {
        let mut history = opened();
        history.apply(Edit::put(Hub { name: "hub_1".into(), ..Hub::default() }));
        assert_eq!(rename(&mut history, "order"), None);
        history.issue();
        assert_eq!(rename(&mut history, "sale"), Some("order".into()));
    }

    #[test]
    fn an_attribute_is_renamed_only_while_it_reads_the_same_column() {
        assert_eq!(put_attribute(&mut opened(), "town", "city"), Some("city".into()));
        assert_eq!(put_attribute(&mut opened(), "email", "email"), None);
    }

    #[test]
    fn a_source_column_records_its_name() {
        let mut history = opened();
        let table = history.model().sources[0].tables[0].id;
        history.apply(Edit::RenameColumn { table, from: "city".into(), to: "town".into() });
        assert_eq!(history.model().sources[0].tables[0].columns[0].was, Some("city".into()));
        assert_eq!(history.model().satellites[0].attributes[0].was, None);
    }

    #[test]
    fn a_copy_does_not_keep_it() {
        let mut history = opened();
        rename(&mut history, "b");
        let copy =
            Hub { id: Id::fresh(), name: "b_2".into(), ..Hub::clone(&history.model().hubs[0]) };
        history.apply(Edit::put(copy));
        assert_eq!(history.model().hubs[1].was, None);
    }
}
