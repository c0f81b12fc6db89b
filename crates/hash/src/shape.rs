//! What a digest covers, apart from any recipe.

use vaultwright_model::{DataType, Name};
use vaultwright_plan::{Key, KeyIx, Part, Stage, Stored};

/// A value that goes into a digest.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Name,
    /// A column is a position among whatever values the method's reader has.
    pub source: Part,
    pub data_type: DataType,
}

/// A [`Key`] with its ends and columns written out.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Business { parts: Vec<Field>, case_sensitive: bool },
    Composite { ends: Vec<(Name, Shape)>, child: Option<Box<Shape>> },
}

impl Field {
    pub fn constant(text: &Name) -> Self {
        Self {
            name: "constant".into(),
            source: Part::Constant(text.clone()),
            data_type: DataType::TEXT,
        }
    }

    pub fn stored(stored: &Stored) -> Self {
        let (name, source) = (stored.name.clone(), Part::Column(stored.column));
        Self { name, source, data_type: stored.data_type }
    }
}

impl Shape {
    pub fn of(stage: &Stage, key: KeyIx) -> Self {
        let field = |part: &Part| match part {
            Part::Constant(text) => Field::constant(text),
            Part::Column(at) => {
                let column = &stage.columns[*at];
                Field {
                    name: column.name.clone(),
                    source: part.clone(),
                    data_type: column.data_type,
                }
            }
        };
        match &stage.keys[key] {
            Key::Business { parts, case_sensitive } => Self::Business {
                parts: parts.iter().map(field).collect(),
                case_sensitive: *case_sensitive,
            },
            Key::Composite { ends, child } => Self::Composite {
                ends: ends
                    .iter()
                    .map(|&it| (stage.key_names[it].clone(), Self::of(stage, it)))
                    .collect(),
                child: child.map(|child| Self::of(stage, child).into()),
            },
        }
    }
}
