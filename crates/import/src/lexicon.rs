//! What English names of tables and columns tend to mean. Spaces separate the phrases of a list.

use crate::words::{ends, without_last};

pub const KEY_WORDS: &str = "id key no nr num number code cd uid guid uuid sk usi ref";

/// Lists of codes, even with a few more columns.
pub const CODE_LISTS: &str = "type status descriptor code reason lookup kind currency language culture country country_region state_province unit_measure unit_of_measure uom concept vocabulary";
/// Lists of codes, unless they say much about each.
pub const SMALL_CODE_LISTS: &str = "category subcategory class genre level unit region city state province gender color colour method mode priority shift band";

/// Things that a business deals with, however little a table says about them.
const BUSINESS_THINGS: &str = "product article item warehouse account department project contract policy vehicle course campaign";
/// Who a document is with.
pub const PARTIES: &str = "customer client supplier vendor employee store shop patient student member user salesperson sales_rep agent carrier shipper";
/// Things that have lines.
pub const DOCUMENTS: &str = "order invoice receipt quote shipment booking ticket claim";
/// What tells apart the rows of one parent.
pub const SEQUENCES: &str = "line line_no line_nr line_num line_number line_id line_item seq seq_no seq_num sequence sequence_no sequence_number position pos ordinal version revision";
const NO_THINGS: &str = "postal zip post area phone telephone mobile fax house street row record index serial tracking tax vat card security external legacy source parent batch session reference";

pub fn is_business_thing(concept: &str) -> bool {
    [BUSINESS_THINGS, PARTIES, DOCUMENTS].iter().any(|list| ends(concept, list))
}

pub fn is_named_as_codes(concept: &str) -> bool {
    ends(concept, CODE_LISTS) || ends(concept, SMALL_CODE_LISTS)
}

/// How a column's name identifies a thing, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Identifies {
    ByKey,
    ByName,
}

/// `customer` for `customer_no`, `customerid`, `customer` and `customer_name`.
pub fn thing_of(word: &str) -> Option<(&str, Identifies)> {
    if ends(word, SEQUENCES) {
        return None;
    }
    let stem = without_last(word, "id key no nr num number code cd sku");
    let run_together = ["id", "key", "no"].iter().find_map(|end| word.strip_suffix(end));
    let (thing, how) = match word {
        "sku" => ("product", Identifies::ByKey),
        "isbn" => ("book", Identifies::ByKey),
        _ if stem != word => (stem, Identifies::ByKey),
        _ => match run_together.filter(|stem| is_business_thing(stem)) {
            Some(stem) => (stem, Identifies::ByKey),
            None => (without_last(word, "name"), Identifies::ByName),
        },
    };
    let is_thing = !ends(thing, NO_THINGS) && !ends(thing, SEQUENCES);
    (is_thing && (how == Identifies::ByKey || is_business_thing(thing))).then_some((thing, how))
}

/// Whether the column's name begins with the thing's, as `customer_city` and `customername` do.
pub fn describes(word: &str, thing: &str) -> bool {
    word.strip_prefix(thing)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('_') || ends(rest, "name date"))
}
