//! What gestures and commands do to the model. Each gives one [`Edit`], or says why not.

mod areas;
mod arrange;
mod clipboard;
mod columns;
mod connect;
mod create;
mod mapping;
mod marts;
mod naming;

pub use areas::subject_areas;
pub use arrange::Align;
pub use create::is_placeholder;
pub use marts::{extend_path, fact_ends, further_links, next_links, rebase, take_satellite};
pub use naming::{Label, rename};

use std::sync::Arc;

use vaultwright_model::{Diagram, Edit, Entity, Id, Name};

use crate::{Board, Card, Symbol, Vec2};

/// What the pointer can carry and drop.
#[derive(Clone, Debug, PartialEq)]
pub enum Cargo {
    New(Symbol),
    /// A line from this entity.
    Connection(Id),
    Columns {
        table: Id,
        columns: Vec<Name>,
    },
    Attribute {
        owner: Id,
        index: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub edit: Edit,
    /// What it does, such as "Link customer and order".
    pub says: String,
    /// Why the standard advises against it.
    pub caution: Option<&'static str>,
    /// What to select afterwards.
    pub select: Option<Vec<Id>>,
    /// The one new box that it makes, which is then named in place.
    pub created: Option<Card>,
}

/// A change, or the reason why it would break a rule.
pub type Verdict = Result<Change, String>;

impl Change {
    fn new(says: impl Into<String>, edit: Edit) -> Self {
        Self { edit, says: says.into(), caution: None, select: None, created: None }
    }

    fn selecting(self, ids: Vec<Id>) -> Self {
        Self { select: Some(ids), ..self }
    }

    /// With other edits before its own, in the same step.
    fn after(self, mut edits: Vec<Edit>) -> Self {
        edits.push(self.edit);
        Self { edit: Edit::All(edits), ..self }
    }
}

impl Board {
    /// What dropping the cargo on `target`, or else at that point of the diagram, would do.
    pub fn propose(&self, cargo: &Cargo, target: Option<Id>, at: Vec2) -> Verdict {
        let target = target.map(|id| self.entity(id)).transpose()?;
        match cargo {
            Cargo::New(symbol) => self.create(*symbol, target.as_ref(), at),
            Cargo::Connection(source) => match target {
                Some(target) => self.connect(&self.entity(*source)?, &target),
                None => self.satellite_for(
                    &self.entity(*source)?,
                    Symbol::SATELLITE,
                    create::Spot::At(at),
                ),
            },
            Cargo::Columns { table, columns } => self.drop_columns(*table, columns, target, at),
            Cargo::Attribute { owner, index } => {
                self.move_attribute(self.entity(*owner)?, *index, target, at)
            }
        }
    }

    fn entity(&self, id: Id) -> Result<Entity, String> {
        self.model.entity(id).ok_or_else(|| "That is no longer in the model.".into())
    }

    /// The diagram as it is shown, with the places that were only laid out so far.
    fn diagram(&self) -> Diagram {
        let stored = self.model.diagrams.get(self.scene.view.diagram);
        let mut diagram = stored.map_or_else(
            || Diagram { name: "Overview".into(), ..Diagram::default() },
            |it| Diagram::clone(it),
        );
        if diagram.places.len() != self.scene.places.len() {
            diagram.places.extend(&*self.scene.places);
        }
        diagram
    }

    fn change_diagram(&self, change: impl FnOnce(&mut Diagram)) -> Edit {
        let mut diagram = self.diagram();
        change(&mut diagram);
        Edit::PutDiagram(self.scene.view.diagram, Arc::new(diagram))
    }
}
