//! The lock's one row says which model the vault is at, and which loads can no longer be undone.

use crate::dialect::Update;
use crate::dialect::alter::{self, Alter};
use crate::query::{exists, not_exists};
use crate::script::{Block, Statement, Text};
use crate::writer::Writer;

/// PostgreSQL holds several locks for each table that a transaction creates, and has room for 6,400.
const TABLES_AT_ONCE: usize = 500;

impl<'a> Writer<'a> {
    pub fn fingerprint(&self) -> &str {
        self.fingerprint.get_or_init(|| self.plan.fingerprint())
    }

    /// Adds the lock's row to a new vault.
    pub fn first_version(&self) -> Block<'a> {
        let lock = &self.plan.lock;
        let row =
            self.row(self.constants(), lock, |column| match column.role == "dv_model".into() {
                true => Some(self.dialect.literal(self.fingerprint())),
                false => Some("0".into()),
            });
        let query = row.filter(not_exists(&self.name(lock), &[])).into();
        Block(vec![(
            "A new vault records its model.".into(),
            Statement::Insert { table: lock, query },
        )])
    }

    /// Checks the version before the definitions: in one transaction with them where that can be,
    /// so that they are not run by a client that goes on after an error.
    pub fn for_this_version<'w>(
        &self,
        text: &mut Text<'w, 'a>,
        define: impl FnOnce(&mut Text<'w, 'a>),
    ) {
        text.begin(true);
        if self.alter().is_transactional() && self.plan.vault_tables().count() <= TABLES_AT_ONCE {
            define(text);
            text.commit();
        } else {
            text.commit();
            define(text);
        }
    }

    pub fn alter(&self) -> &'static dyn Alter {
        alter::of(self.digests.target)
    }

    /// Stops a script that was written for another version of the model.
    pub fn version_guard(&self) -> Block<'a> {
        self.require_version(self.fingerprint())
    }

    pub fn require_version(&self, fingerprint: &str) -> Block<'a> {
        let lock = &self.plan.lock;
        let is_ours =
            format!("{} = {}", self.at("v", lock, "dv_model"), self.dialect.literal(fingerprint));
        let mut block = Block::default();
        block.guard(
            "Stop if the vault was built from another version of the model.",
            not_exists(&self.aliased(lock, "v"), &[is_ours]),
            format!(
                "This script is for a vault at version {fingerprint} of the model, and {}.{} shows another. \
                 Use that version's scripts, or migrate the vault (vaultwright diff).",
                lock.object.schema, lock.object.name
            ),
        );
        block
    }

    fn set_in_lock(&self, column: &'static str, value: String, condition: String) -> Statement<'a> {
        let lock = &self.plan.lock;
        let set = vec![(self.column(lock, column), value)];
        Statement::Update(Update { table: self.name(lock), set, source: None, on: vec![condition] })
    }

    pub fn set_version(&self, version: &str) -> Statement<'a> {
        self.set_in_lock("dv_model", self.dialect.literal(version), "1 = 1".into())
    }

    /// If the condition holds, puts every load so far out of the reach of `undo.sql`.
    pub fn settle_loads(&self, block: &mut Block<'a>, condition: String) {
        let last =
            self.log_rows().column("n", format!("COALESCE(MAX({}), 0)", self.logged("load_no")));
        let settle = self.set_in_lock("dv_settled", last.nested(), condition);
        block.add("The loads so far can no longer be backed out.", settle);
    }

    /// Stops an undo whose load, in [`Writer::run`], is settled.
    pub fn guard_settled(&self, block: &mut Block<'a>) {
        let lock = &self.plan.lock;
        let both = format!("{} CROSS JOIN {}", self.run().aliased("r"), self.aliased(lock, "v"));
        block.guard(
            "Never reach back across a migration or an erasure.",
            exists(&both, &[format!("r.load_no <= {}", self.at("v", lock, "dv_settled"))]),
            "The latest load that changed anything came before a migration or an erasure, so it cannot be backed out.".into(),
        );
    }
}
