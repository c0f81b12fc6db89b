//! Marts hold nothing that the vault lacks, so one that differs in any way is built anew.

use rustc_hash::FxHashMap;
use vaultwright_change::disturbed;
use vaultwright_plan::{Mart, Object, Table};

use super::Migration;
use super::structure::Structure;
use crate::marts::Scope;
use crate::script::Text;
use crate::writer::Writer;

fn working<'a>(writer: &Writer<'a>, mart: &'a Mart) -> String {
    let mut text = Text::bare(writer);
    writer.define_marts(&mut text, |id| id == mart.id);
    if mart.is_stored {
        text.block(&writer.mart(mart).refresh(Scope::All));
    }
    text.finish()
}

impl<'a> Migration<'_, 'a> {
    /// Runs when the rest of the structure is known. Its drops go before all other statements.
    pub(super) fn marts(&self, structure: &mut Structure<'a>) {
        let (old, new) = (self.old.plan, self.new.plan);
        let successors: FxHashMap<&Object, &Mart> =
            new.marts.iter().map(|it| (&it.table.object, it)).collect();
        let stored: FxHashMap<&Object, &Table> =
            new.marts.iter().flat_map(Mart::stored_tables).map(|it| (&it.object, it)).collect();
        structure.rebuilt_marts = new.marts.iter().map(|it| it.id).collect();
        let (mut changed, mut in_the_way) = (disturbed(old, &self.difference.tables), Vec::new());
        for before in &old.marts {
            let is_sound = old.read_by(before).iter().all(|it| !changed.contains(&it.object));
            let same = successors
                .get(&before.table.object)
                .filter(|after| is_sound && working(self.old, before) == working(self.new, after));
            if let Some(after) = same {
                structure.rebuilt_marts.remove(&after.id);
                continue;
            }
            changed.insert(before.table.object.clone());
            // Each view goes before those that it reads.
            structure.views.stale.splice(..0, before.view().map(|view| view.object.clone()));
            // One with the same columns stays, and so keeps its grants and whatever reads it.
            let is_kept = |it: &&Table| {
                stored.get(&it.object).is_some_and(|after| super::views::has_same_shape(it, after))
            };
            for table in before.stored_tables().filter(|it| !is_kept(it)) {
                let drop = self.alter.drop_table(self.old.dialect, &table.object);
                if structure.is_wanted(&table.object)
                    || successors.contains_key(&before.table.object)
                {
                    in_the_way.push(drop)
                } else {
                    structure.drops.push(drop)
                }
            }
        }

        structure.statements.splice(..0, in_the_way);
    }
}
