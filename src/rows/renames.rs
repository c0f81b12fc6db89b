//! Stored rows keep the header that they came with, so they are told of columns' renames.

use std::collections::BTreeMap;

use leptos::prelude::*;
use vaultwright_model::{DataType, Id, Name};
use vaultwright_plan::{Origin, Plan};

use crate::editor::Editor;

type Columns = Vec<(Name, DataType)>;

/// It watches the plan, as a rename may come from the inspector, the text view or an undo.
pub fn follow(editor: Editor) {
    Effect::new(move |before: Option<BTreeMap<Id, Columns>>| {
        let plan = editor.plan();
        let of_owner = |&owner: &Id| Some((owner, staged_columns(&plan, owner)?));
        let now: BTreeMap<Id, Columns> =
            editor.samples.read().keys().filter_map(of_owner).collect();
        for (owner, old) in before.iter().flatten() {
            if let Some((from, to)) = now.get(owner).and_then(|new| renamed(old, new)) {
                let mut deliveries = editor.deliveries(*owner);
                deliveries.iter_mut().for_each(|it| it.options.follow_rename(from, to));
                editor.set_deliveries(*owner, deliveries);
            }
        }
        now
    });
}

fn staged_columns(plan: &Plan, owner: Id) -> Option<Columns> {
    let columns = plan.stages[plan.stage_of(owner)?].columns.iter();
    let staged = columns.filter(|column| column.origin == Origin::Staged);
    Some(staged.map(|column| (column.name.clone(), column.data_type)).collect())
}

/// A new name in one place, with all else as it was.
fn renamed<'a>(old: &'a Columns, new: &'a Columns) -> Option<(&'a Name, &'a Name)> {
    let changes: Vec<_> = old.iter().zip(new).filter(|(old, new)| old != new).collect();
    match changes[..] {
        [(from, to)] if old.len() == new.len() && from.1 == to.1 => Some((&from.0, &to.0)),
        _ => None,
    }
}
