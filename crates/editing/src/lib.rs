//! What the page's forms and panels need worked out, where it can be tested without a browser.

mod feeding;
mod guess;
pub mod highlight;
mod parts;
mod reshape;
pub mod share;

pub use feeding::{feed_from, unused_columns};
pub use parts::{Part, parts_of};
pub use reshape::change_entity;
