pub mod bad_condition;
pub mod bad_formula;
pub mod empty_table;
pub mod full_feed_with_changes;
pub mod grain;
pub mod other_database;
pub mod stale_source_key;
pub mod text_order;
pub mod unfit_column;
pub mod unknown_time_zone;
pub mod unused_columns;

pub const RULES: &[&crate::Rule] = &[
    &empty_table::RULE,
    &full_feed_with_changes::RULE,
    &unfit_column::RULE,
    &bad_formula::RULE,
    &bad_condition::RULE,
    &unknown_time_zone::RULE,
    &text_order::RULE,
    &other_database::RULE,
    &unused_columns::RULE,
    &stale_source_key::RULE,
];
