//! Which part of the diagram is on the screen.

use crate::{Rect, Vec2, vec2};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where the diagram's origin is on the screen.
    pub offset: Vec2,
    pub zoom: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { offset: Vec2::default(), zoom: 1.0 }
    }
}

impl Camera {
    const MIN_ZOOM: f64 = 0.01;
    const MAX_ZOOM: f64 = 4.0;

    pub fn to_world(self, screen: Vec2) -> Vec2 {
        (screen - self.offset) * (1.0 / self.zoom)
    }

    pub fn to_screen(self, world: Vec2) -> Vec2 {
        world * self.zoom + self.offset
    }

    pub fn rect_to_world(self, screen: Rect) -> Rect {
        Rect { min: self.to_world(screen.min), max: self.to_world(screen.max) }
    }

    pub fn rect_to_screen(self, world: Rect) -> Rect {
        Rect { min: self.to_screen(world.min), max: self.to_screen(world.max) }
    }

    pub fn panned(self, by: Vec2) -> Self {
        Self { offset: self.offset + by, ..self }
    }

    /// What is under `pivot`, a point of the screen, stays there.
    pub fn zoomed(self, zoom: f64, pivot: Vec2) -> Self {
        let zoom = zoom.clamp(Self::MIN_ZOOM, Self::MAX_ZOOM);
        Self { offset: pivot - self.to_world(pivot) * zoom, zoom }
    }

    pub fn centred(self, world: Vec2, screen: Rect) -> Self {
        self.panned(screen.centre() - self.to_screen(world))
    }

    /// Shows all of `world`, at no more than its natural size.
    pub fn fitting(world: Rect, screen: Rect) -> Self {
        let fitted = Self::framing(world, screen, 1.0);
        fitted.zoomed(fitted.zoom, screen.centre())
    }

    /// Shows all of `world`, however large, and magnifies it by `most` at most.
    pub fn framing(world: Rect, screen: Rect, most: f64) -> Self {
        let (has, needs) = (screen.size(), world.size());
        let zoom = (has.x / needs.x).min(has.y / needs.y).clamp(f64::EPSILON, most);
        Self { zoom, ..Self::default() }.centred(world.centre(), screen)
    }

    /// Pans as little as brings `world` into view.
    pub fn showing(self, world: Rect, screen: Rect) -> Self {
        let shown = self.rect_to_screen(world);
        let (before, after) = (screen.min - shown.min, screen.max - shown.max);
        self.panned(vec2(after.x.min(0.0).max(before.x), after.y.min(0.0).max(before.y)))
    }

    /// Follows two fingers from one pair of places to another.
    pub fn pinched(self, from: [Vec2; 2], to: [Vec2; 2]) -> Self {
        let middle = |[one, other]: [Vec2; 2]| (one + other) * 0.5;
        let span = |[one, other]: [Vec2; 2]| one.distance(other).max(1.0);
        self.zoomed(self.zoom * span(to) / span(from), middle(from))
            .panned(middle(to) - middle(from))
    }
}
