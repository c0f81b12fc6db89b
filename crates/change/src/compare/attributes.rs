use vaultwright_model::Attribute;
use vaultwright_plan::{StageIx, Stored};

use super::{Comparison, out_of_reach};
use crate::Impact::{Migration, Safe};
use crate::pairs::Pairs;

/// What a new attribute means where a row never changes.
pub const NEVER_CHANGES: &str =
    "; a stored row that is delivered again with a value there is a conflict";

impl Comparison<'_> {
    pub(super) fn attributes(&mut self, pairs: &Pairs<'_, Attribute>, of_a_new_one: &str) {
        for (old, new) in pairs.kept().filter(|(old, new)| old != new) {
            let name = &new.name;
            if old.name != *name {
                self.say(Migration, format!("renames {} to {name}", old.name));
            }
            self.fields(
                old,
                new,
                &format!(" of {name}"),
                &["description", "refers_to"].map(|it| (it, Safe, "")),
            );
            match (old.in_hashdiff, new.in_hashdiff) {
                (false, true) => self.say(Migration, format!("takes {name} into its hashdiff")),
                (true, false) => self.say(Migration, format!("leaves {name} out of its hashdiff")),
                _ => {}
            }
            match (old.personal, new.personal) {
                (false, true) => self.say(Migration, format!("marks {name} as personal; run erase.sql again for the keys that were erased")),
                (true, false) => self.say(Migration, format!("no longer marks {name} as personal, so loads store it for erased keys too")),
                _ => {}
            }
        }
        for (_, new) in pairs.added() {
            self.say(
                Migration,
                format!("gains {}, which is NULL in the stored rows{of_a_new_one}", new.name),
            );
        }
        for (_, old) in pairs.removed() {
            self.say(
                Migration,
                format!("loses {}; the column stays{}", old.name, out_of_reach(old.personal)),
            );
        }
        if pairs.is_reordered() {
            self.say(Migration, "has its attributes in another order");
        }
    }

    /// An implied table's column is renamed with the attribute that implies it.
    pub(super) fn pair_implied_columns(
        &mut self,
        (from, old): (StageIx, &[Stored]),
        (to, new): (StageIx, &[Stored]),
        pairs: &Pairs<'_, Attribute>,
    ) {
        if self.new.stages[to].is_implied && self.stages.get(&to) == Some(&from) {
            for (old, new) in pairs.places().filter_map(|it| old.get(it.0).zip(new.get(it.1))) {
                let is_taken = self.columns.contains_key(&(to, new.column))
                    || self.renamed.names.contains_key(&(from, Some(old.column)));
                if !is_taken {
                    self.pair_columns(to, old.column, new.column);
                }
            }
        }
    }
}
