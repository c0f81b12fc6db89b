//! Makes a part of a script all or nothing, and one at a time: by a transaction or, where the
//! platform has none that is large enough, by taking the vault and clearing up after a failure.

use vaultwright_model::Slot;
use vaultwright_plan::Role;

use super::{Block, Statement, Text};
use crate::dialect::{Lease, TURN, Transaction, paragraph};
use crate::query::{exists, not_exists};

const TAKEN: &str =
    "Another script is changing the vault. If none is, one was cut off: run abandon.sql.";

pub struct Open {
    /// Where it starts in the script.
    at: usize,
    locks: bool,
}

impl<'a> Text<'_, 'a> {
    pub(super) fn open(&mut self, locks: bool) {
        self.open = Some(Open { at: self.out.len(), locks });
    }

    /// A table takes a lock, and so does each of its indexes. Rejects stand for their staged table too.
    pub(super) fn count_locks(&mut self, statement: &Statement<'a>) {
        use Statement::{Delete, Insert, Load};
        let (Load { table, .. } | Insert { table, .. } | Delete { table, .. }) = statement else {
            return;
        };
        let more = table.columns.iter().filter(|it| {
            use Slot::{DrivingKey, EndDate, LookupKey, RejectDigest, RejectTarget};
            matches!(
                it.role,
                Role::End(_)
                    | Role::System(DrivingKey | EndDate | LookupKey | RejectDigest | RejectTarget)
            )
        });
        self.locks.insert(&table.object, 2 + more.count());
    }

    pub fn commit(&mut self) {
        self.commit_or(Block::default);
    }

    /// `clear_up` gives what takes the statements back, should there be no transaction to do it.
    pub fn commit_or(&mut self, clear_up: impl FnOnce() -> Block<'a>) {
        let (writer, dialect) = (self.writer, self.writer.dialect);
        let Open { at, locks } = self.open.take().expect("a commit follows a begin");
        let (body, work) = (self.out.split_off(at), std::mem::take(&mut self.work_tables));
        let (table, turns) = self.lock_counter();
        let limit = dialect.tables_per_transaction();
        // For what reads the vault's tables before the lock is taken, or after a failure.
        let early_check = || {
            let mut check = Text::bare(writer);
            check.block(&if locks { writer.version_guard() } else { Block::default() });
            check.out
        };
        let stored = || writer.plan.vault_tables().count() + writer.plan.mart_objects().count();
        if limit.is_none_or(|most| work.len() + stored() <= most) {
            let mut lock = Vec::from_iter(locks.then(|| dialect.lock(&table, &turns)));
            if locks && limit.is_some() {
                lock.push(dialect.guard(&exists(&table, &[format!("{turns} < 0")]), TAKEN));
            }
            let table_locks = self.locks.drain().map(|(_, count)| count).sum();
            let is_ahead = dialect.declares_work_ahead() && !work.is_empty();
            let check = if is_ahead { early_check() } else { String::new() };
            self.out += &dialect.transaction(&Transaction { check, lock, body, work, table_locks });
            return;
        }

        let is_ours = format!("{turns} = {TURN}");
        let give_back = |work: &[(String, String)]| {
            let drops = work.iter().map(|(name, _)| format!("DROP TABLE IF EXISTS {name}"));
            paragraph(drops.chain([format!("UPDATE {table} SET {turns} = 0 WHERE {is_ours}")]))
        };
        let mut failed = Text::bare(writer);
        failed.block(&clear_up());
        let others = work.iter().filter(|it| failed.work_tables.iter().all(|own| own.0 != it.0));
        let left: Vec<_> = others.chain(&failed.work_tables).cloned().collect();
        let claim = paragraph([
            format!("UPDATE {table} SET {turns} = {TURN} WHERE {turns} >= 0"),
            dialect.guard(&not_exists(&table, std::slice::from_ref(&is_ours)), TAKEN),
        ]);
        self.out += &dialect.lease(&Lease {
            claim: format!(
                "{}\n-- No transaction covers this script, so it takes the vault for itself.{claim}",
                early_check()
            ),
            body,
            on_failure: format!(
                "-- After a failure: clear up, give the vault back, and report it.\n{}{}",
                failed.out,
                give_back(&left)
            ),
            release: give_back(&work),
        });
    }

    /// Frees the vault from a script that took it and was cut off.
    pub fn break_lease(&mut self) {
        let (table, turns) = self.lock_counter();
        if self.writer.dialect.tables_per_transaction().is_some() {
            self.plain(vec![format!("UPDATE {table} SET {turns} = 0 WHERE {turns} < 0")]);
        }
    }

    fn lock_counter(&self) -> (String, String) {
        let (writer, lock) = (self.writer, &self.writer.plan.lock);
        (writer.name(lock), writer.column(lock, "dv_turns"))
    }
}
