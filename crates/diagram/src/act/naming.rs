//! Naming in place. References go by name, so a name that is empty or taken is never applied.

use std::sync::Arc;

use vaultwright_model::{Edit, Entity, Id, Kind, Model, Name};

use super::create::first_key;
use super::{Change, Verdict};
use crate::card::{HEADER, TITLE_INSET};
use crate::draw::role_place;
use crate::{Board, Card, Connection, Rect, Tie, vec2};

/// A text on the canvas that can be edited where it stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Label {
    Name(Id),
    Note(Id),
    Role(Connection),
    /// By its position among the entity's attributes.
    Attribute(Id, usize),
}

fn checked<'a>(
    what: &str,
    name: &'a str,
    mut taken: impl Iterator<Item = Name>,
) -> Result<&'a str, String> {
    let name = name.trim();
    if name.is_empty() {
        return Err(format!("Every {what} needs a name."));
    }
    match taken.find(|other| other.eq_ignore_ascii_case(name)) {
        Some(other) => Err(format!("Another {what} is already called {other}.")),
        None => Ok(name),
    }
}

/// A hub's key follows its name for as long as it is the one that the hub started with.
pub fn rename(model: &Model, entity: &Entity, name: &str) -> Result<Edit, String> {
    let others =
        model.entities().filter(|other| other.kind() == entity.kind() && other.id() != entity.id());
    let name = checked(&entity.kind().to_string(), name, others.map(|other| other.name().clone()))?;
    let mut renamed = entity.clone();
    if let Entity::Hub(hub) = &mut renamed
        && hub.from.is_empty()
        && hub.key == first_key(&hub.name)
    {
        Arc::make_mut(hub).key = first_key(name);
    }
    Ok(Edit::rename(&renamed, name))
}

impl Board {
    /// The label of what is selected.
    pub fn label(&self) -> Option<Label> {
        match (&self.chosen_edge, &self.selection[..]) {
            (Some(edge), _) => {
                matches!(edge.tie, Tie::End { .. }).then(|| Label::Role(edge.clone()))
            }
            (None, [id]) if self.scene.node(*id)?.entity.is_some() => Some(Label::Name(*id)),
            (None, [id]) => Some(Label::Note(*id)),
            _ => None,
        }
    }

    /// Its text, and where a field for it goes.
    pub fn field(&self, label: &Label) -> Option<(Name, Rect)> {
        match label {
            Label::Name(id) => {
                let node = self.scene.node(*id)?;
                let size = vec2(node.rect.size().x - TITLE_INSET - 2.0, HEADER - 16.0);
                Some((
                    node.entity.as_ref()?.name().clone(),
                    Rect::at(node.rect.min + vec2(TITLE_INSET - 6.0, 8.0), size),
                ))
            }
            Label::Note(id) => {
                let notes = &self.model.diagrams.get(self.scene.view.diagram)?.notes;
                Some((
                    notes.iter().find(|note| note.id == *id)?.text.clone(),
                    self.scene.node(*id)?.rect,
                ))
            }
            Label::Role(connection) => {
                let edge = self.scene.edges.iter().find(|edge| edge.connection == *connection)?;
                let Tie::End { role, .. } = &connection.tie else { return None };
                Some((
                    role.clone().unwrap_or_default(),
                    Rect::around(role_place(&edge.path, edge.lane), vec2(128.0, 28.0)),
                ))
            }
            Label::Attribute(id, index) => {
                let node = self.scene.node(*id)?;
                let row = node.card.rows.iter().position(|row| row.attribute == Some(*index))?;
                let Rect { min, max } = Card::row_rect(node.rect, row);
                let rect = Rect { min: min + vec2(26.0, -2.0), max: max + vec2(-8.0, 2.0) };
                Some((node.entity.as_ref()?.attributes()[*index].name.clone(), rect))
            }
        }
    }

    pub fn relabel(&self, label: &Label, text: &str) -> Verdict {
        let edit = match label {
            Label::Name(id) => rename(&self.model, &self.entity(*id)?, text)?,
            Label::Note(id) => self.change_diagram(|diagram| {
                for note in diagram.notes.iter_mut().filter(|note| note.id == *id) {
                    note.text = text.trim().into();
                }
                diagram.notes.retain(|note| note.id != *id || !note.text.is_empty());
            }),
            Label::Role(connection) => self.set_role(connection, text.trim())?,
            Label::Attribute(id, index) => self.rename_attribute(*id, *index, text)?,
        };
        Ok(Change::new(format!("Rename to {}", text.trim()), edit))
    }

    /// An empty role stands for the name of the hub.
    fn set_role(&self, connection: &Connection, role: &str) -> Result<Edit, String> {
        let (owner, target) = (self.entity(connection.owner)?, self.entity(connection.target)?);
        let (Entity::Link(link), Tie::End { index, .. }) = (owner, &connection.tie) else {
            return Err(format!("Only the end of a {} has a role.", Kind::Link));
        };
        let mut link = Arc::unwrap_or_clone(link);
        let others = link.ends.iter().enumerate().filter(|(other, _)| other != index);
        let role = if role.is_empty() { target.name() } else { role };
        let role = checked("end of this link", role, others.map(|(_, end)| end.role_name()))?;
        link.ends.get_mut(*index).ok_or("That end is gone.")?.role =
            (role != target.name()).then(|| role.into());
        Ok(Edit::put(link))
    }

    /// One that comes from a source table keeps its column.
    fn rename_attribute(&self, id: Id, index: usize, name: &str) -> Result<Edit, String> {
        let mut entity = self.entity(id)?;
        let is_mapped = super::columns::attribute_table(&entity).is_some();
        let others = entity.attributes().iter().enumerate().filter(|(other, _)| *other != index);
        let name = checked("attribute here", name, others.map(|(_, it)| it.name.clone()))?;
        let attribute = entity
            .attributes_mut()
            .and_then(|all| all.get_mut(index))
            .ok_or("That attribute is gone.")?;
        let column = attribute.source_column().clone();
        attribute.name = name.into();
        if is_mapped {
            attribute.set_source_column(column);
        }
        Ok(Edit::Put(entity))
    }
}
