//! The state of a canvas: what it shows, what is selected, and what the pointer is doing.

use std::sync::Arc;

use vaultwright_model::{Entity, Finding, Id, Model};
use vaultwright_plan::Plan;

use crate::draw::{Ink, NEAR};
use crate::gesture::Gesture;
use crate::{Camera, Connection, Hit, Node, Rect, Scene, Vec2, View};

#[derive(Debug, Default)]
pub struct Board {
    pub model: Arc<Model>,
    pub scene: Scene,
    pub camera: Camera,
    /// The size of the screen.
    pub size: Vec2,
    /// Entities and notes.
    pub selection: Vec<Id>,
    /// An edge is selected together with the entity that states it.
    pub chosen_edge: Option<Connection>,
    pub hover: Hit,
    /// Boxes that another panel points out, each with a colour and a word.
    pub tags: Vec<(Id, Ink, String)>,
    pub(crate) gesture: Gesture,
}

impl Board {
    pub fn sized(size: Vec2) -> Self {
        Self { size, ..Self::default() }
    }

    /// Takes up a changed model or view. Returns the area that looks different.
    pub fn show(
        &mut self,
        model: Arc<Model>,
        plan: Option<&Plan>,
        findings: &[Finding],
        view: View,
    ) -> Option<Rect> {
        let scene = self.scene.next(&model, plan, findings, view);
        let damage = scene.damage_since(&self.scene);
        if damage.is_some() {
            // What was being dragged or pointed at may be gone.
            self.hover = Hit::Nothing;
            self.gesture = Gesture::Idle;
        }
        (self.model, self.scene) = (model, scene);
        let current = |old: Connection| self.scene.connections.iter().find(|it| it.is(&old));
        self.chosen_edge = self.chosen_edge.take().and_then(current).cloned();
        damage
    }

    pub fn select(&mut self, ids: Vec<Id>) {
        self.selection = ids;
        self.chosen_edge = None;
    }

    pub fn screen(&self) -> Rect {
        Rect::at(Vec2::default(), self.size)
    }

    /// The part of the diagram that is on the screen.
    pub fn seen(&self) -> Rect {
        self.camera.rect_to_world(self.screen())
    }

    /// What is both selected and shown.
    pub fn selected(&self) -> impl Iterator<Item = &Node> {
        self.selection.iter().filter_map(|id| self.scene.node(*id))
    }

    pub fn selected_entities(&self) -> impl Iterator<Item = &Entity> {
        self.selected().filter_map(|node| node.entity.as_ref())
    }

    /// A camera in whose `room` that entity can be read, or its parent if it is folded away.
    pub fn revealing(&self, id: Id, room: Rect) -> Camera {
        let parent = || self.scene.connections.iter().find(|it| it.owner == id).map(|it| it.target);
        let Some(node) = self.scene.node(id).or_else(|| self.scene.node(parent()?)) else {
            return self.camera;
        };
        let camera = if self.camera.zoom < NEAR { Camera::default() } else { self.camera };
        let is_seen = camera == self.camera && self.seen().encloses(node.rect);
        if is_seen { camera } else { camera.centred(node.rect.centre(), room) }
    }

    /// Selects the next of the edges that the selected entity states.
    pub fn choose_next_edge(&mut self) {
        let own = self
            .scene
            .edges
            .iter()
            .map(|edge| &edge.connection)
            .filter(|it| self.selection == [it.owner]);
        self.chosen_edge = match &self.chosen_edge {
            Some(chosen) => own.skip_while(|it| *it != chosen).nth(1),
            None => own.into_iter().next(),
        }
        .cloned();
    }

    /// For a screen reader.
    pub fn describe_selection(&self) -> String {
        let name = |id: Id| self.scene.node(id).map(|node| node.card.title.as_str());
        match (&self.chosen_edge, &self.selected().collect::<Vec<_>>()[..]) {
            (Some(edge), _) => format!("Edge to {}", name(edge.target).unwrap_or_default()),
            (None, []) => String::new(),
            (None, [node]) => {
                let other = |it: &Connection| match node.id {
                    id if id == it.owner => name(it.target),
                    id if id == it.target => name(it.owner),
                    _ => None,
                };
                let others: Vec<&str> = self.scene.connections.iter().filter_map(other).collect();
                let rows: Vec<&str> = node.card.rows.iter().map(|row| row.name.as_str()).collect();
                let mut parts =
                    vec![format!("{} {}", node.card.symbol.look().title, node.card.title)];
                parts.extend(node.fault.map(|severity| format!("{severity:?}")));
                parts.extend((!rows.is_empty()).then(|| rows.join(", ")));
                parts.extend(
                    (!others.is_empty()).then(|| format!("Connected to {}", others.join(", "))),
                );
                parts.join(". ")
            }
            (None, nodes) => format!("{} boxes selected", nodes.len()),
        }
    }

    /// The box nearest to the selection in that direction, or with none, to the screen's middle.
    pub fn next_towards(&self, direction: Vec2) -> Option<Id> {
        let from = self.scene.bounds_of(&self.selection).map(Rect::centre);
        let cost = |node: &Node| {
            let Some(from) = from else {
                return Some(node.rect.centre().distance(self.seen().centre()));
            };
            let way = node.rect.centre() - from;
            let ahead = way.dot(direction);
            (ahead > 0.0).then(|| ahead + 3.0 * way.dot(direction.across()).abs())
        };
        let others = self.scene.nodes.iter().filter(|node| !self.selection.contains(&node.id));
        others.filter_map(|node| Some((cost(node)? as u64, node.id))).min().map(|(_, id)| id)
    }
}
