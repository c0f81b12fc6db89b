use std::collections::VecDeque;
use std::sync::Arc;

use crate::{Edit, Model, Name, was};

/// The model being edited, with undo and redo. A step is a whole model, which shares all that did
/// not change with its neighbours.
#[derive(Clone, Debug)]
pub struct History {
    past: VecDeque<Arc<Model>>,
    present: Arc<Model>,
    future: Vec<Arc<Model>>,
    /// What the last step was typed into, while more typing may still join it.
    open_field: Option<Name>,
    /// The model as it was opened, or as it last left the editor. A vault may have its names.
    issued: Arc<Model>,
}

impl History {
    pub const MAX_STEPS: usize = 1000;

    pub fn new(model: Model) -> Self {
        let present = Arc::new(model);
        Self {
            past: VecDeque::new(),
            issued: present.clone(),
            present,
            future: Vec::new(),
            open_field: None,
        }
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.present
    }

    /// Notes that the model was saved or exported: renaming what it has now records `was`.
    pub fn issue(&mut self) {
        self.issued = self.present.clone();
    }

    /// Makes the edit one undo step. Returns whether it changed anything.
    pub fn apply(&mut self, edit: Edit) -> bool {
        self.step(edit, None)
    }

    /// As [`History::apply`], but a run of edits to the same `field` is one step.
    pub fn type_into(&mut self, field: Name, edit: Edit) -> bool {
        self.step(edit, Some(field))
    }

    /// Ends a run of typing, as leaving the field does.
    pub fn close_field(&mut self) {
        self.open_field = None;
    }

    fn step(&mut self, edit: Edit, field: Option<Name>) -> bool {
        let mut model = Model::clone(&self.present);
        // Whoever writes a whole model also writes its `was`.
        let is_whole = matches!(edit, Edit::Replace(_));
        model.apply(edit);
        if !is_whole {
            was::record(&self.present, &mut model, &self.issued);
        }
        if model == *self.present {
            return false;
        }
        let before = std::mem::replace(&mut self.present, Arc::new(model));
        if field.is_none() || field != self.open_field {
            self.past.push_back(before);
        }
        if self.past.len() > Self::MAX_STEPS {
            self.past.pop_front();
        }
        self.future.clear();
        self.open_field = field;
        true
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) -> bool {
        let Some(model) = self.past.pop_back() else { return false };
        self.future.push(std::mem::replace(&mut self.present, model));
        self.close_field();
        true
    }

    pub fn redo(&mut self) -> bool {
        let Some(model) = self.future.pop() else { return false };
        self.past.push_back(std::mem::replace(&mut self.present, model));
        self.close_field();
        true
    }
}
