//! The screen as two bitmaps. The scene's is larger than the screen, so a pan only slides it, and
//! an edit repaints only what changed. The overlay's is no larger than what it holds.

use vaultwright_diagram::draw::Theme;
use vaultwright_diagram::{Board, Camera, Drawing, OVERHANG, Rect, vec2};
use web_sys::HtmlElement;

use super::painter::Painter;

/// How far each bitmap may reach beyond the screen, in the screen's pixels.
const MARGIN: f64 = 192.0;
/// With more marks than this, a zoom stretches the bitmap until the hand comes to rest.
const QUICK_MARKS: usize = 2500;
/// The overlay's bitmap grows in steps of this many pixels, since each new size is a new bitmap.
const OVERLAY_STEP: f64 = 64.0;

struct Layer {
    painter: Painter,
    /// What it holds, in pixels of the device, of the diagram magnified by `scale`.
    pixels: Rect,
    scale: f64,
    style: String,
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

impl Layer {
    fn new(within: &HtmlElement, is_opaque: bool) -> Self {
        let painter = Painter::new(is_opaque);
        let _ = within.append_child(&painter.canvas);
        Self { painter, pixels: Rect::default(), scale: 0.0, style: String::new() }
    }

    fn paint(&mut self, drawing: &Drawing, part: Rect, theme: Theme) {
        self.painter.paint(
            drawing,
            part.moved(self.pixels.min * -1.0),
            self.pixels.min,
            self.scale,
            theme,
        );
    }

    /// Keeps to whole pixels of the device, so that nothing blurs.
    fn follow(&mut self, camera: Camera, density: f64) {
        let stretch = camera.zoom * density / self.scale;
        let corner = ((camera.offset * density).rounded_to(1.0) + self.pixels.min * stretch)
            * (1.0 / density);
        let style =
            format!("translate({:.3}px,{:.3}px) scale({})", corner.x, corner.y, stretch / density);
        if style != self.style {
            let _ = self.painter.canvas.style().set_property("transform", &style);
            self.style = style;
        }
    }
}

pub struct Layers {
    scene: Layer,
    overlay: Layer,
    overlaid: Drawing,
    theme: Theme,
    /// The part of the diagram that the scene's bitmap shows wrongly.
    damage: Option<Rect>,
    /// Where the boxes that are being dragged came from.
    lifted: Option<Rect>,
    is_heavy: bool,
}

impl Layers {
    pub fn new(within: &HtmlElement) -> Self {
        let (scene, overlay) = (Layer::new(within, true), Layer::new(within, false));
        Self {
            scene,
            overlay,
            overlaid: Drawing::new(1.0),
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
        (self.scene.scale, self.overlay.scale) = (0.0, 0.0);
    }

    /// Returns whether the scene is only stretched, and wants another frame once `is_resting`.
    pub fn show(&mut self, board: &Board, theme: Theme, is_resting: bool) -> bool {
        if std::mem::replace(&mut self.theme, theme) != theme {
            self.spoil_all();
        }
        if board.lifted().is_some() != self.lifted.is_some() {
            let (was, is) = (self.lifted, board.lifted_area().map(|area| area.grown(OVERHANG)));
            self.lifted = is;
            self.spoil(was.or(is));
        }
        let density = gloo::utils::window().device_pixel_ratio();
        let scale = board.camera.zoom * density;
        let stretch = scale / self.scene.scale;
        let stretches =
            stretch != 1.0 && self.is_heavy && !is_resting && (0.7..2.0).contains(&stretch);
        if !stretches {
            self.show_scene(board, scale, density);
        }
        self.show_overlay(board, scale, density);
        self.scene.follow(board.camera, density);
        self.overlay.follow(board.camera, density);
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
            self.scene.painter.scroll(held.min - wanted.min);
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
                self.scene.paint(&drawing, part, self.theme);
            }
        }
    }

    fn show_overlay(&mut self, board: &Board, scale: f64, density: f64) {
        let drawing = board.overlay();
        let seen = scaled(board.seen(), scale);
        let bounds = drawing.bounds().map(|bounds| outwards(scaled(bounds, scale)).grown(2.0));
        let bounds = bounds.filter(|bounds| bounds.touches(seen));
        let canvas = &self.overlay.painter.canvas;
        if canvas.hidden() != bounds.is_none() {
            canvas.set_hidden(bounds.is_none());
        }
        let Some(bounds) = bounds else { return };
        if drawing == self.overlaid
            && scale == self.overlay.scale
            && self.overlay.pixels.encloses(bounds.common(seen))
        {
            return;
        }
        let wanted = outwards(bounds.common(seen.grown(MARGIN * density)));
        let (needs, has) = (wanted.size(), self.overlay.pixels.size());
        let suits = |needs: f64, has: f64| (needs..needs + 3.0 * OVERLAY_STEP).contains(&has);
        let roomy = (needs + vec2(OVERLAY_STEP, OVERLAY_STEP)).rounded_to(OVERLAY_STEP);
        let size = if suits(needs.x, has.x) && suits(needs.y, has.y) { has } else { roomy };
        self.overlay.painter.resize(size);
        (self.overlay.pixels, self.overlay.scale) = (Rect::at(wanted.min, size), scale);
        self.overlay.paint(&drawing, self.overlay.pixels, self.theme);
        self.overlaid = drawing;
    }
}
