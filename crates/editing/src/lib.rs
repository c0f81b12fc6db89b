//! What the page's forms and panels need worked out, where it can be tested without a browser.

mod bulk;
mod feeding;
mod guess;
pub mod highlight;
mod outline;
mod page;
mod parts;
mod reshape;
pub mod share;

pub use bulk::{Picked, change_attributes};
pub use feeding::{feed_from, unused_columns};
pub use outline::{OutlineRow, outline};
pub use page::Page;
pub use parts::{Part, parts_of, parts_of_end};
pub use reshape::{change_entity, change_table};
