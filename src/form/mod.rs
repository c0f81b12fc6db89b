//! Forms on the model. A form is built once; each of its controls follows one [`Field`], so an
//! edit touches only the controls whose values it changed, and focus and caret stay put.

mod choice;
mod field;
mod layout;
mod list;
mod text;

pub use choice::{Choices, adder, check, chips, choose, pick, select};
pub use field::Field;
pub(crate) use field::part;
pub use layout::{Control, button, fold, help, pair, section, stack, when};
pub use list::{Item, Row, add_button, list};
pub use text::{TypeSuggestions, data_type, name, text};
