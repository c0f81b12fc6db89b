//! The state of a canvas: what it shows, what is selected, and what the pointer is doing.

use std::sync::Arc;

use vaultwright_model::{Entity, Finding, Id, Model};
use vaultwright_plan::Plan;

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
    pub(crate) gesture: Gesture,
}

impl Board {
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
        self.chosen_edge.take_if(|edge| !self.scene.connections.contains(edge));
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
