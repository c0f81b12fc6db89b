pub mod ambiguous_key;
pub mod attributes_of_kind;
pub mod delivers;
pub mod effectivity_without_link;
pub mod finer_than_parent;
pub mod key_among_attributes;
pub mod misplaced_key;
pub mod never_ends;
pub mod no_attributes;
pub mod parent_not_fed;
pub mod personal_data;
pub mod satellite_on_satellite;
pub mod satellite_parent;
pub mod unwatched_attribute;
pub mod wide_satellite;

pub const RULES: &[&crate::Rule] = &[
    &satellite_parent::RULE,
    &satellite_on_satellite::RULE,
    &no_attributes::RULE,
    &attributes_of_kind::RULE,
    &effectivity_without_link::RULE,
    &parent_not_fed::RULE,
    &ambiguous_key::RULE,
    &misplaced_key::RULE,
    &delivers::RULE,
    &never_ends::RULE,
    &finer_than_parent::RULE,
    &key_among_attributes::RULE,
    &personal_data::RULE,
    &wide_satellite::RULE,
    &unwatched_attribute::RULE,
];
