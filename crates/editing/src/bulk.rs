//! Changes to many attributes at once.

use std::collections::BTreeSet;

use vaultwright_model::{Attribute, Edit, Id, Model, Name};

/// Attributes, each by its entity and its name.
pub type Picked = BTreeSet<(Id, Name)>;

/// `change` returns whether the attribute stays.
pub fn change_attributes(
    model: &Model,
    picked: &Picked,
    change: impl Fn(&mut Attribute) -> bool,
) -> Edit {
    let owners: BTreeSet<Id> = picked.iter().map(|it| it.0).collect();
    let changed = model.entities().filter(|it| owners.contains(&it.id())).map(|mut entity| {
        let id = entity.id();
        if let Some(attributes) = entity.attributes_mut() {
            attributes.retain_mut(|it| !picked.contains(&(id, it.name.clone())) || change(it));
        }
        Edit::Put(entity)
    });
    Edit::All(changed.collect())
}

#[test]
fn changes_only_what_is_picked() {
    let text =
        "{format: 1, satellites: [{name: s, attributes: [a, b]}, {name: t, attributes: [a]}]}";
    let mut model = vaultwright_model::file::read(text).unwrap();
    let picked = Picked::from([(model.satellites[0].id, "a".into())]);
    model.apply(change_attributes(&model, &picked, |_| false));
    assert_eq!(model.satellites[0].attributes, [Attribute::named("b")]);
    assert_eq!(model.satellites[1].attributes, [Attribute::named("a")]);
}
