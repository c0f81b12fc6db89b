pub mod bad_environment;
pub mod beyond_platform;
pub mod idle_setting;
pub mod lossy_recipe;
pub mod stale_waiver;

pub const RULES: &[&crate::Rule] = &[
    &bad_environment::RULE,
    &beyond_platform::RULE,
    &lossy_recipe::RULE,
    &idle_setting::RULE,
    &stale_waiver::RULE,
];
