use std::sync::Arc;

use leptos::prelude::*;
use vaultwright_model::{Edit, Model, Name};

use crate::editor::Editor;

pub trait Value: Clone + PartialEq + Send + Sync + 'static {}
impl<T: Clone + PartialEq + Send + Sync + 'static> Value for T {}

/// A part of the model, to show and to change.
#[derive(Clone)]
pub struct Field<T: Value> {
    editor: Editor,
    pub value: Memo<T>,
    write: StoredValue<Arc<dyn Fn(T) + Send + Sync>>,
}

impl<T: Value> Copy for Field<T> {}

/// The field of a struct's member: `part!(hub.name)`.
macro_rules! part {
    ($whole:ident $(. $member:tt)+) => {
        $whole.map(|it| it$(.$member)+.to_owned(), |it, value| it$(.$member)+ = value)
    };
}
pub(crate) use part;

impl<T: Value> Field<T> {
    /// `None` if the model has no such part. Once the part is removed, the field keeps its last
    /// value and changes nothing, until its form is taken down.
    pub fn of_model(
        read: impl Fn(&Model) -> Option<T> + Copy + Send + Sync + 'static,
        edit: impl Fn(&Model, T) -> Edit + Send + Sync + 'static,
    ) -> Option<Self> {
        let editor = Editor::current();
        let first = read(&editor.model_untracked())?;
        let value = Memo::new(move |last| {
            read(&editor.model()).unwrap_or_else(|| last.unwrap_or(&first).clone())
        });
        let write = move |value| {
            let model = editor.model_untracked();
            if read(&model).is_some() {
                editor.type_into("form", edit(&model, value));
            }
        };
        Some(Self { editor, value, write: StoredValue::new(Arc::new(write)) })
    }

    pub fn map<U: Value>(
        self,
        get: impl Fn(&T) -> U + Send + Sync + 'static,
        set: impl Fn(&mut T, U) + Send + Sync + 'static,
    ) -> Field<U> {
        self.map_boxed(Box::new(get), Box::new(set))
    }

    /// Compiled once for a pair of types, not once for each pair of closures.
    fn map_boxed<U: Value>(self, get: Getter<T, U>, set: Setter<T, U>) -> Field<U> {
        let write = move |part| {
            let mut whole = self.value.get_untracked();
            set(&mut whole, part);
            self.type_in(whole);
        };
        Field {
            editor: self.editor,
            value: Memo::new(move |_| get(&self.value.read())),
            write: StoredValue::new(Arc::new(write)),
        }
    }

    /// A part that may go away, such as an item of a list. It then keeps its `first` value.
    pub fn map_some<U: Value>(
        self,
        first: U,
        get: impl Fn(&T) -> Option<U> + Send + Sync + 'static,
        set: impl Fn(&mut T, U) + Send + Sync + 'static,
    ) -> Field<U> {
        self.map(move |whole| get(whole).unwrap_or_else(|| first.clone()), set)
    }

    pub fn get(self) -> T {
        self.value.get()
    }

    /// Joins the undo step of what was just typed.
    pub fn type_in(self, value: T) {
        if let Some(write) = self.write.try_get_value() {
            untrack(|| write(value));
        }
    }

    pub fn end_typing(self) {
        self.editor.close_field();
    }

    /// Is an undo step of its own.
    pub fn set(self, value: T) {
        self.end_typing();
        self.type_in(value);
        self.end_typing();
    }

    pub fn update(self, change: impl FnOnce(&mut T)) {
        let mut value = self.value.get_untracked();
        change(&mut value);
        self.set(value);
    }
}

type Getter<T, U> = Box<dyn Fn(&T) -> U + Send + Sync>;
type Setter<T, U> = Box<dyn Fn(&mut T, U) + Send + Sync>;

impl Field<Option<Name>> {
    /// `None` is shown as, and set by, a blank.
    pub fn or_blank(self) -> Field<Name> {
        self.map(
            |name| name.clone().unwrap_or_default(),
            |name, text| *name = Some(Name::from(text.trim())).filter(|it| !it.is_empty()),
        )
    }
}

impl Field<Vec<Name>> {
    pub fn one_a_line(self) -> Field<Name> {
        self.map(
            |values| values.join("\n").into(),
            |values, text: Name| {
                *values = text.lines().filter(|line| !line.is_empty()).map(Name::from).collect();
            },
        )
    }
}
