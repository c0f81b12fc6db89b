//! A transaction's room on the server: memory to sort in, and locks, of which it holds one for each
//! table and index until it ends.

use super::Postgres;
use crate::dialect::{Expressions, Transaction, Transactions, paragraph};
use crate::query::{hanging, wrapped};

/// The table, and the table and index for its long values.
const LOCKS_PER_WORK_TABLE: usize = 3;
/// Any server has room for this many, and for those that dropping the work tables takes.
const FEW_LOCKS: usize = 1000;

/// The server's default would sort most batches on disk. Any other value is somebody's choice.
const WORK_MEMORY: &str = "DO $$ BEGIN
  PERFORM set_config('work_mem', '64MB', true) WHERE current_setting('work_mem') = '4MB';
END $$";

pub fn transaction(transaction: &Transaction) -> String {
    let Transaction { lock, body, work, table_locks, .. } = transaction;
    let locks = table_locks + LOCKS_PER_WORK_TABLE * work.len();
    let mut start = [Postgres.begin(), lock.clone()].concat();
    start.extend((locks > 0).then(|| WORK_MEMORY.into()));
    if locks <= FEW_LOCKS {
        return paragraph(start) + body + &paragraph(["COMMIT"]);
    }
    start.push(require_locks(locks));
    // Dropping a table takes two more locks, so that waits for the next transaction. The chain
    // keeps a pooled connection.
    let outlasting = |line: &str| match line.strip_suffix(" ON COMMIT DROP AS\n") {
        Some(start) if start.starts_with("CREATE TEMP TABLE dv_") => format!("{start} AS\n"),
        _ => line.into(),
    };
    let body: String = body.split_inclusive('\n').map(outlasting).collect();
    let drops = work.iter().map(|(name, _)| format!("DROP TABLE IF EXISTS pg_temp.{name}"));
    let end = ["COMMIT AND CHAIN".into()].into_iter().chain(drops).chain(["COMMIT".into()]);
    paragraph(start) + &body + &paragraph(end)
}

/// Beyond the room that its settings promise, a server lends spare memory. Only trying tells how
/// much, so the check takes that many harmless locks, and gives them back.
fn require_locks(count: usize) -> String {
    let setting = |name: &str| format!("CAST(current_setting('{name}') AS integer)");
    let sessions = wrapped(&["max_connections", "max_prepared_transactions"].map(setting), " + ");
    let message = Postgres.literal(&format!(
        "This script needs some {count} locks, and the server has room for fewer. Nothing was changed. \
         Raise max_locks_per_transaction (to {} with 100 connections) and restart the server, or load by source or by step.",
        count.div_ceil(100).next_power_of_two()
    ));
    format!(
        "DO $check$ DECLARE
  promised integer := {} * (
    {});
BEGIN
  IF {count} > 2 * promised THEN
    RAISE out_of_memory;
  ELSIF {count} > promised THEN
    PERFORM pg_try_advisory_xact_lock_shared(0, n) FROM generate_series(1, {count}) n;
    RAISE SQLSTATE 'VW000';
  END IF;
EXCEPTION
  WHEN SQLSTATE 'VW000' THEN NULL;
  WHEN out_of_memory THEN RAISE EXCEPTION '%', {message};
END $check$",
        setting("max_locks_per_transaction"),
        hanging(&sessions)
    )
}
