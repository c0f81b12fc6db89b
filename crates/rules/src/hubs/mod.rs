pub mod audit_column_in_key;
pub mod composite_key;
pub mod hub_without_key;
pub mod hub_without_satellite;
pub mod inexact_key;
pub mod shared_identity;
pub mod surrogate_key;

pub const RULES: &[&crate::Rule] = &[
    &hub_without_key::RULE,
    &inexact_key::RULE,
    &audit_column_in_key::RULE,
    &shared_identity::RULE,
    &hub_without_satellite::RULE,
    &composite_key::RULE,
    &surrogate_key::RULE,
];
