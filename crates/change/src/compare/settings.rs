use vaultwright_model::{HistoryMode, Model};

use super::{Comparison, MOVE_IT};
use crate::Impact::{Breaking, Migration, Safe};

impl Comparison<'_> {
    pub(super) fn settings(&mut self, old: &Model, new: &Model) {
        self.about("the model", None);
        if old.name != new.name {
            self.say(Safe, format!("was called {}", old.name));
        }
        if old.description != new.description {
            self.say(Safe, "changes description");
        }
        if old.environments != new.environments {
            self.say(Safe, "changes its environments");
        }
        let is_dated = new.settings.history == HistoryMode::EndDated;
        let keys = "new rows would not match the stored keys";
        let periods = "the stored periods are worked out again";
        let fields = [
            ("target", Safe, ""),
            ("max_reject_percent", Safe, ""),
            ("recipe", Breaking, keys),
            ("algorithm", Breaking, keys),
            ("digests", Breaking, keys),
            ("keys", Breaking, keys),
            ("empty_rows", Breaking, "the stored keys' first rows would not be as it says"),
            (
                "history",
                Migration,
                if is_dated { periods } else { "the stored periods stay, but are not kept up" },
            ),
            ("end_dating", Migration, if is_dated { periods } else { "" }),
            ("extra_columns", Migration, "a new one is NULL in the stored rows"),
        ];
        self.fields(&old.settings, &new.settings, "", &fields);
        let renames = "tables and columns are renamed";
        let fields = ["preset", "case", "patterns"].map(|field| (field, Migration, renames));
        self.fields(&old.settings.naming, &new.settings.naming, " of its naming", &fields);
        let (old, new) = (self.old, self.new);
        let (from, to) = (&old.log.object.schema, &new.log.object.schema);
        if from != to {
            self.say(Breaking, format!("moves from the schema {from} to {to}: {MOVE_IT}"));
        }
        self.keep_as_is(Some(&old.lock), Some(&new.lock));
        self.keep_as_is(Some(&old.log), Some(&new.log));
    }
}
