//! The scene is kept in a bitmap larger than the screen, where an edit repaints only what changed.
//! A frame copies that to the screen and paints the overlay on it, and so touches no style.

use vaultwright_diagram::draw::Theme;
use vaultwright_diagram::{Board, Drawing, OVERHANG, Rect, vec2};
use web_sys::HtmlElement;

use super::painter::Painter;

/// How far the kept bitmap reaches beyond the screen, in the screen's pixels.
const MARGIN: f64 = 128.0;
/// With more marks than this, a zoom stretches the bitmap until the hand comes to rest.
const QUICK_MARKS: usize = 2500;

struct Kept {
    painter: Painter,
    /// What it holds, in pixels of the device, of the diagram magnified by `scale`.
    pixels: Rect,
    scale: f64,
}

fn outwards(rect: Rect) -> Rect {
    Rect {
        min: vec2(rect.min.x.floor(), rect.min.y.floor()),
        max: vec2(rect.max.x.ceil(), rect.max.y.ceil()),
    }
}

fn scaled(rect: Rect, by: f64) -> Rect {
    Rect { min: rect.min * by, max: rect.max * by }
}

pub struct Layers {
    scene: Kept,
    screen: Painter,
    /// The overlay that the screen shows, and where it shows the scene.
    shown: Option<(Drawing, Rect)>,
    theme: Theme,
    /// The part of the diagram that the scene's bitmap shows wrongly.
    damage: Option<Rect>,
    /// Where the boxes that are being dragged came from.
    lifted: Option<Rect>,
    is_heavy: bool,
}

impl Layers {
    pub fn new(within: &HtmlElement) -> Self {
        let screen = Painter::new();
        let _ = within.append_child(&screen.canvas);
        Self {
            scene: Kept { painter: Painter::new(), pixels: Rect::default(), scale: 0.0 },
            screen,
            shown: None,
            theme: Theme::Light,
            damage: None,
            lifted: None,
            is_heavy: false,
        }
    }

    pub fn spoil(&mut self, area: Option<Rect>) {
        self.damage = Rect::enclosing(self.damage.into_iter().chain(area));
    }

    pub fn spoil_all(&mut self) {
        self.scene.scale = 0.0;
    }

    /// Returns whether the scene is only stretched, and wants another frame once `is_resting`.
    pub fn show(&mut self, board: &Board, theme: Theme, density: f64, is_resting: bool) -> bool {
        if std::mem::replace(&mut self.theme, theme) != theme {
            self.spoil_all();
        }
        if board.lifted().is_some() != self.lifted.is_some() {
            let (was, is) = (self.lifted, board.lifted_area().map(|area| area.grown(OVERHANG)));
            self.lifted = is;
            self.spoil(was.or(is));
        }
        let scale = board.camera.zoom * density;
        let stretch = scale / self.scene.scale;
        let covers = || scaled(self.scene.pixels, stretch).encloses(scaled(board.seen(), scale));
        let stretches = stretch != 1.0 && stretch < 2.0 && self.is_heavy && !is_resting && covers();
        if !stretches {
            self.show_scene(board, scale, density);
        }
        // Whole pixels, so that nothing blurs.
        let offset = (board.camera.offset * density).rounded_to(1.0);
        let frame =
            (board.overlay(), scaled(self.scene.pixels, scale / self.scene.scale).moved(offset));
        if self.shown.as_ref() != Some(&frame) {
            let (overlay, scene) = self.shown.insert(frame);
            self.screen.resize_on_screen(board.size, density);
            self.screen.copy(&self.scene.painter, *scene);
            self.screen.paint(overlay, self.screen.pixels(), offset * -1.0, scale, theme);
        }
        stretches
    }

    fn show_scene(&mut self, board: &Board, scale: f64, density: f64) {
        let (needed, held) = (scaled(board.seen(), scale), self.scene.pixels);
        let size = ((board.size + vec2(MARGIN, MARGIN) * 2.0) * density).rounded_to(1.0);
        let wanted = Rect::at((needed.centre() - size * 0.5).rounded_to(1.0), size);
        let damage = self.damage.take().map(|area| outwards(scaled(area, scale)));
        let mut parts = Vec::from_iter(damage);
        if scale != self.scene.scale || size != held.size() || !held.touches(needed) {
            self.scene.painter.resize(size);
            (self.scene.pixels, self.scene.scale, parts) = (wanted, scale, vec![wanted]);
        } else if !held.encloses(needed) {
            self.scene.painter.copy(&self.scene.painter, held.moved(wanted.min * -1.0));
            self.scene.pixels = wanted;
            let (Rect { min, max }, kept) = (wanted, held.common(wanted));
            parts.extend([
                Rect { min, max: vec2(max.x, kept.min.y) },
                Rect { min: vec2(min.x, kept.max.y), max },
                Rect { min: vec2(min.x, kept.min.y), max: vec2(kept.min.x, kept.max.y) },
                Rect { min: vec2(kept.max.x, kept.min.y), max: vec2(max.x, kept.max.y) },
            ]);
        }
        for part in parts {
            let part = part.common(self.scene.pixels);
            if part.size().x > 0.0 && part.size().y > 0.0 {
                let drawing = board.backdrop(scaled(part.grown(2.0), 1.0 / scale));
                if part == self.scene.pixels {
                    self.is_heavy = drawing.marks.len() > QUICK_MARKS;
                }
                let origin = self.scene.pixels.min;
                self.scene.painter.paint(
                    &drawing,
                    part.moved(origin * -1.0),
                    origin,
                    scale,
                    self.theme,
                );
                self.shown = None;
            }
        }
    }
}
