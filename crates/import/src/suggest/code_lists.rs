//! Which tables are reference data.

use super::Role;
use super::columns::content;
use super::schema::Node;
use crate::lexicon::{CODE_LISTS, KEY_WORDS, SMALL_CODE_LISTS, is_business_thing};
use crate::words::{ends, without_last};

const LABELS: &str = "name description desc label title text code abbreviation";
const CALENDARS: [&str; 6] =
    ["calendar", "date", "time", "date_dim", "time_dim", "fiscal_calendar"];

/// The tables that look like code lists and refer to nothing else.
pub fn code_lists(nodes: &[Node], settled: &[Option<Role>]) -> Vec<bool> {
    let looks_so = |(at, node): (usize, &Node)| match settled[at] {
        Some(role) => role == Role::Reference,
        None => {
            !node.key.is_empty()
                && (is_named_so(node) || is_shaped_so(at, nodes) || is_keyed_by_others(node))
        }
    };
    let mut is_list: Vec<bool> = nodes.iter().enumerate().map(looks_so).collect();
    let mut others: Vec<usize> = (0..nodes.len()).filter(|&at| !is_list[at]).collect();
    while let Some(other) = others.pop() {
        for &referrer in nodes[other].referrers.iter().chain(&nodes[other].copies) {
            if is_list[referrer] && settled[referrer].is_none() {
                is_list[referrer] = false;
                others.push(referrer);
            }
        }
    }
    is_list
}

fn has_only_labels(node: &Node) -> bool {
    content(node).all(|word| ends(word, LABELS) || word == node.concept)
}

fn is_named_so(node: &Node) -> bool {
    let name = node.concept.as_str();
    let is_marked = ["ref_", "lkp_", "lu_", "lookup_"].iter().any(|mark| name.starts_with(mark));
    let own_parts: Vec<&str> =
        node.key.iter().filter(|part| !node.is_foreign(part)).map(|part| node.word(part)).collect();
    let is_key_a_code = own_parts.first().is_some_and(|word| {
        ends(without_last(word, KEY_WORDS), "type status") || ends(word, "code")
    });
    let count = || content(node).count();
    CALENDARS.contains(&name)
        || is_marked
        || is_key_a_code && count() > 0 && has_only_labels(node) && !is_business_thing(name)
        || own_parts.len() <= 1
            && (ends(name, CODE_LISTS) && count() <= 10
                || ends(name, SMALL_CODE_LISTS) && count() <= 3)
}

/// A code and its label. What a link table pairs with something else is a thing of the business.
fn is_shaped_so(at: usize, nodes: &[Node]) -> bool {
    let node = &nodes[at];
    let pairs_it = |&other: &usize| {
        nodes[other].identifying().count() > 1
            && nodes[other].identifying().any(|it| it.target == at)
    };
    matches!(&node.key[..], [key] if node.type_of(key).is_text())
        && !node.referrers.is_empty()
        && (1..=2).contains(&content(node).count())
        && has_only_labels(node)
        && !is_business_thing(&node.concept)
        && !node.referrers.iter().any(pairs_it)
}

/// Such as the currencies of each country, or their rates of each day.
fn is_keyed_by_others(node: &Node) -> bool {
    [&node.key].into_iter().chain(&node.table.unique_keys).any(|key| {
        key.iter().any(|part| node.is_foreign(part))
            && key.iter().all(|part| node.is_foreign(part) || node.type_of(part).is_point_in_time())
    })
}
