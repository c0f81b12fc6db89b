//! What is under the pointer.

use vaultwright_model::Id;

use crate::card::ROW_INSET;
use crate::draw::{FAR, NEAR};
use crate::{Board, Card, Connection, Node, Rect, Vec2, vec2};

/// These three are in pixels of the screen.
pub const HANDLE_RADIUS: f64 = 7.0;
const HANDLE_DISTANCE: f64 = 14.0;
const EDGE_REACH: f64 = 7.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Hit {
    #[default]
    Nothing,
    /// Close enough to a box for its handles to show.
    Beside(Id),
    Body(Id),
    /// An attribute's row, which can be dragged by the grip at its start.
    Row {
        id: Id,
        row: usize,
        attribute: usize,
        on_grip: bool,
    },
    /// One of the dots round a box, from which connections are drawn.
    Handle(Id, Vec2),
    Fault(Id),
    Folded(Id),
    Edge(Connection),
}

impl Hit {
    /// The box that is hit.
    pub fn id(&self) -> Option<Id> {
        match *self {
            Self::Body(id)
            | Self::Row { id, .. }
            | Self::Handle(id, _)
            | Self::Fault(id)
            | Self::Folded(id) => Some(id),
            Self::Nothing | Self::Beside(_) | Self::Edge(_) => None,
        }
    }
}

impl Board {
    /// To the right, below, to the left and above.
    pub fn handles(&self, rect: Rect) -> [Vec2; 4] {
        let (ring, centre) = (rect.grown(HANDLE_DISTANCE / self.camera.zoom), rect.centre());
        [
            vec2(ring.max.x, centre.y),
            vec2(centre.x, ring.max.y),
            vec2(ring.min.x, centre.y),
            vec2(centre.x, ring.min.y),
        ]
    }

    /// The box whose handles show.
    pub(crate) fn with_handles(&self) -> Option<&Node> {
        let id = if let Hit::Beside(id) = self.hover { Some(id) } else { self.hover.id() };
        self.scene.node(id?).filter(|node| node.entity.is_some() && self.camera.zoom >= FAR)
    }

    /// `screen` is a point of the screen.
    pub fn hit(&self, screen: Vec2) -> Hit {
        let (at, zoom) = (self.camera.to_world(screen), self.camera.zoom);
        let reach = (HANDLE_RADIUS + 3.0) / zoom;
        let around = Rect::point(at).grown(HANDLE_DISTANCE / zoom + reach);
        let near: Vec<&Node> =
            self.scene.nodes_in(around).filter(|it| it.entity.is_some() && zoom >= FAR).collect();
        for node in &near {
            if node.fault.is_some() && Node::fault_badge(node.rect).distance(at) <= reach {
                return Hit::Fault(node.id);
            }
            if node.folded > 0 && Node::fold_badge(node.rect).contains(at) {
                return Hit::Folded(node.id);
            }
        }
        if let Some(node) = self.scene.node_at(at) {
            let rows = node.card.rows.iter().enumerate().filter(|_| zoom >= NEAR);
            let mut rows = rows.filter(|(row, _)| Card::row_rect(node.rect, *row).contains(at));
            let on_grip = at.x < node.rect.min.x + ROW_INSET - 2.0;
            let hit = rows.find_map(|(row, it)| {
                Some(Hit::Row { id: node.id, row, attribute: it.attribute?, on_grip })
            });
            return hit.unwrap_or(Hit::Body(node.id));
        }
        // Where the handles of two boxes meet, those that already show come first.
        let shown = self.with_handles().filter(|node| node.rect.touches(around));
        let owner =
            shown.or(near.into_iter().min_by_key(|node| node.rect.centre().distance(at) as u64));
        let handle = owner.and_then(|node| {
            let handle =
                self.handles(node.rect).into_iter().find(|handle| handle.distance(at) <= reach);
            Some(Hit::Handle(node.id, handle?))
        });
        let edge =
            || Some(Hit::Edge(self.scene.edge_near(at, EDGE_REACH / zoom)?.connection.clone()));
        handle.or_else(edge).or(owner.map(|node| Hit::Beside(node.id))).unwrap_or_default()
    }
}
