pub mod bad_name;
pub mod bad_pattern;
pub mod beyond_limits;
pub mod clash;
pub mod column_collision;
pub mod duplicate_name;
pub mod long_name;
pub mod name_collision;
pub mod system_column_name;

pub const RULES: &[&crate::Rule] = &[
    &bad_name::RULE,
    &duplicate_name::RULE,
    &bad_pattern::RULE,
    &name_collision::RULE,
    &column_collision::RULE,
    &system_column_name::RULE,
    &beyond_limits::RULE,
    &long_name::RULE,
];
