//! Writes a model's file, and after an edit, only the entities and tables that it changed.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::Comments;
use super::document::{Document, WrittenDiagram};
use super::emit::{self, Node};
use crate::{Hub, Id, Kept, Link, Model, Satellite, Table, path};

type Blocks<T> = Kept<Arc<T>, String>;

#[derive(Default)]
pub struct Writer {
    comments: Arc<Comments>,
    tables: Blocks<Table>,
    hubs: Blocks<Hub>,
    links: Blocks<Link>,
    satellites: Blocks<Satellite>,
}

impl Writer {
    pub fn write(&mut self, model: &Model) -> String {
        if self.comments != model.comments {
            *self = Self { comments: model.comments.clone(), ..Self::default() };
        }
        let Self { comments, tables, hubs, links, satellites } = self;
        let mut frame = model.clone();
        let mut lists = vec![
            (path!["hubs"], take(&mut frame.hubs, |it| it.id, 2, comments, hubs)),
            (path!["links"], take(&mut frame.links, |it| it.id, 2, comments, links)),
            (path!["satellites"], take(&mut frame.satellites, |it| it.id, 2, comments, satellites)),
        ];
        for (index, source) in frame.sources.iter_mut().map(Arc::make_mut).enumerate() {
            let text = take(&mut source.tables, |it| it.id, 6, comments, tables);
            lists.push((path!["sources", index, "tables"], text));
        }
        tables.sweep();
        hubs.sweep();
        links.sweep();
        satellites.sweep();

        let diagrams = model.diagrams.iter().map(|it| WrittenDiagram::of(it, model)).collect();
        let value = value_of(&Document { diagrams, ..Document::from(&frame) });
        let mut tree = Node::from(&value);
        let closing = comments.restore(&mut tree, &frame);
        for (path, text) in &lists {
            if let Some(list) = tree.at(path) {
                list.items = Some(text);
            }
        }
        emit::document(&tree, closing)
    }
}

/// The text of a list's items. One stays in the list, to hold its place in the file.
fn take<T: Serialize + Eq>(
    list: &mut Vec<Arc<T>>,
    id: fn(&T) -> Id,
    indent: usize,
    comments: &Comments,
    blocks: &mut Blocks<T>,
) -> String {
    let mut text = String::new();
    for item in &*list {
        let block = |item: &Arc<T>| block(&value_of(item), id(item), indent, comments);
        text += blocks.get(id(item), item.clone(), block);
    }
    list.truncate(1);
    text
}

fn block(value: &Value, id: Id, indent: usize, comments: &Comments) -> String {
    let (mut node, mut text) = (Node::from(value), String::new());
    comments.restore_own(id, &mut node);
    emit::entry(&node, indent, true, &mut text);
    text
}

fn value_of(part: &impl Serialize) -> Value {
    serde_json::to_value(part).expect("every map of a model has text keys")
}
