//! Tables of events: things that happened at one time, and that nothing else refers to.

use super::columns::{is_change_time, is_technical, natural_key};
use super::schema::Node;
use crate::words::{ends, has, without_last};

const EVENTS: &str = "log transaction transaction_history payment refund deposit withdrawal transfer movement posting ledger_entry journal_entry sale reading measurement scan click page_view activity";

pub fn is_named_as_events(concept: &str) -> bool {
    let concept = without_last(concept, "archive");
    ends(concept, EVENTS) || concept.ends_with("event") || concept.starts_with("fact_")
}

/// A status is the mark of a life cycle, and a key that people use that of a business object.
pub fn is_event(node: &Node) -> bool {
    is_named_as_events(&node.concept)
        && node.referrers.is_empty()
        && (node.has_own_id() || node.key.len() > 1)
        && natural_key(node).is_none()
        && !node.columns().any(|(_, word)| has(word, "status state"))
}

/// Whether a row shows no sign of changing once written. A time that may be NULL is filled in later.
pub fn is_final(node: &Node) -> bool {
    node.states_nulls()
        && !node.columns().any(|(column, word)| {
            let is_open = column.data_type.is_point_in_time() && !node.is_required(&column.name);
            is_change_time(column, word) || is_open && !is_technical(column, word)
        })
}
