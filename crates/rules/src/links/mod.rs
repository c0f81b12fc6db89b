pub mod all_ends_drive;
pub mod attributes_on_link;
pub mod built_on_payload;
pub mod duplicate_link;
pub mod end_on_reference;
pub mod hierarchy_without_satellite;
pub mod idle_driving_key;
pub mod link_circle;
pub mod link_kind;
pub mod link_to_link;
pub mod links_too_deep;
pub mod merged_events;
pub mod role_twice;
pub mod same_key_at_both_ends;
pub mod split_unit_of_work;
pub mod too_few_ends;
pub mod unclear_end;

pub const RULES: &[&crate::Rule] = &[
    &too_few_ends::RULE,
    &unclear_end::RULE,
    &role_twice::RULE,
    &link_circle::RULE,
    &links_too_deep::RULE,
    &end_on_reference::RULE,
    &all_ends_drive::RULE,
    &attributes_on_link::RULE,
    &built_on_payload::RULE,
    &link_to_link::RULE,
    &duplicate_link::RULE,
    &hierarchy_without_satellite::RULE,
    &idle_driving_key::RULE,
    &link_kind::RULE,
    &same_key_at_both_ends::RULE,
    &merged_events::RULE,
    &split_unit_of_work::RULE,
];
