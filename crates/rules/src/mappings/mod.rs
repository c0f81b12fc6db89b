pub mod changed_values;
pub mod derived_mark;
pub mod implied_types_differ;
pub mod incomplete_mapping;
pub mod key_parts_differ;
pub mod key_type;
pub mod lookup_in_query;
pub mod mapping;
pub mod narrow_type;
pub mod only_drawn;
pub mod role_mapping;
pub mod run_together_key;
mod stored_types;
pub mod swapped_key_parts;
pub mod unknown_column;
pub mod unknown_entity;
pub mod unknown_table;

pub const RULES: &[&crate::Rule] = &[
    &unknown_entity::RULE,
    &unknown_table::RULE,
    &unknown_column::RULE,
    &key_parts_differ::RULE,
    &key_type::RULE,
    &incomplete_mapping::RULE,
    &lookup_in_query::RULE,
    &role_mapping::RULE,
    &changed_values::RULE,
    &implied_types_differ::RULE,
    &narrow_type::RULE,
    &swapped_key_parts::RULE,
    &run_together_key::RULE,
    &derived_mark::RULE,
    &only_drawn::RULE,
];
