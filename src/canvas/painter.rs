//! Puts a drawing on a 2D canvas.

use std::collections::HashMap;

use vaultwright_diagram::draw::{
    Anchor, DASHES, FONT, ICON_STROKE, Ink, Mark, Shape, Step, Stroke, Text, Theme,
};
use vaultwright_diagram::{Drawing, Rect, Vec2, icon, vec2};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, Path2d};

pub struct Painter {
    pub canvas: HtmlCanvasElement,
    context: CanvasRenderingContext2d,
    icons: HashMap<&'static str, Path2d>,
    on_screen: Option<(Vec2, f64)>,
}

/// What the context is set to. Setting it again would cost a call and a parse for each mark.
#[derive(Default)]
struct Pen {
    theme: Theme,
    fill: Option<Ink>,
    stroke: Option<Stroke>,
    font: Option<(f64, bool, Anchor)>,
}

impl Painter {
    pub fn new() -> Self {
        let element = gloo::utils::document().create_element("canvas").expect("a valid tag");
        let canvas: HtmlCanvasElement = element.unchecked_into();
        let options = web_sys::ContextAttributes2d::new();
        options.set_alpha(false);
        let context = canvas.get_context_with_context_options("2d", &options).ok().flatten();
        let context = context.expect("a new canvas has a 2D context").unchecked_into();
        Self { canvas, context, icons: HashMap::new(), on_screen: None }
    }

    /// In pixels of the device. A new size clears it.
    pub fn resize(&self, size: Vec2) {
        let (width, height) = (size.x as u32, size.y as u32);
        if (width, height) != (self.canvas.width(), self.canvas.height()) {
            self.canvas.set_width(width);
            self.canvas.set_height(height);
        }
    }

    /// In pixels of the page, each of which is `density` of its own, so that nothing blurs.
    pub fn resize_on_screen(&mut self, size: Vec2, density: f64) {
        if self.on_screen.replace((size, density)) != Some((size, density)) {
            let pixels = vec2((size.x * density).ceil(), (size.y * density).ceil());
            self.resize(pixels);
            let style = format!("width:{}px;height:{}px", pixels.x / density, pixels.y / density);
            self.canvas.style().set_css_text(&style);
        }
    }

    /// Copies a whole bitmap, which may be this one, onto those pixels.
    pub fn copy(&self, from: &Self, to: Rect) {
        let (Vec2 { x, y }, size) = (to.min, to.size());
        let _ = self.context.draw_image_with_html_canvas_element_and_dw_and_dh(
            &from.canvas,
            x,
            y,
            size.x,
            size.y,
        );
    }

    /// All of its pixels.
    pub fn pixels(&self) -> Rect {
        Rect::at(Vec2::default(), vec2(self.canvas.width().into(), self.canvas.height().into()))
    }

    /// Paints within `pixels`. The diagram is magnified by `scale`, and then `origin` is at the corner.
    pub fn paint(
        &mut self,
        drawing: &Drawing,
        pixels: Rect,
        origin: Vec2,
        scale: f64,
        theme: Theme,
    ) {
        if drawing.marks.is_empty() {
            return;
        }
        let context = self.context.clone();
        let (corner, size) = (pixels.min, pixels.size());
        context.save();
        context.begin_path();
        context.rect(corner.x, corner.y, size.x, size.y);
        context.clip();
        let _ = context.set_transform(scale, 0.0, 0.0, scale, -origin.x, -origin.y);
        context.set_line_cap("round");
        context.set_line_join("round");
        let mut pen = Pen { theme, ..Pen::default() };
        for mark in &drawing.marks {
            // Only numbers that are not finite make these calls fail, and those draw nothing.
            let _ = self.mark(mark, &mut pen);
        }
        context.restore();
    }

    fn mark(&mut self, mark: &Mark, pen: &mut Pen) -> Result<(), JsValue> {
        let context = &self.context;
        match mark {
            Mark::Fill(Shape::Rect(rect, 0.0), ink) => {
                pen.fill(context, *ink);
                context.fill_rect(rect.min.x, rect.min.y, rect.size().x, rect.size().y);
            }
            Mark::Fill(shape, ink) => {
                pen.fill(context, *ink);
                trace(context, shape)?;
                context.fill();
            }
            Mark::Line(shape, stroke) => {
                pen.stroke(context, *stroke)?;
                trace(context, shape)?;
                context.stroke();
            }
            Mark::Icon(data, square, ink) => {
                if !self.icons.contains_key(data) {
                    self.icons.insert(data, Path2d::new_with_path_string(data)?);
                }
                pen.stroke(context, Stroke::solid(*ink, ICON_STROKE))?;
                let scale = square.size().x / icon::SIZE;
                context.save();
                context.transform(scale, 0.0, 0.0, scale, square.min.x, square.min.y)?;
                context.stroke_with_path(&self.icons[data]);
                context.restore();
            }
            Mark::Text(text) => {
                pen.font(context, text);
                context.fill_text_with_max_width(&text.text, text.at.x, text.at.y, text.room)?;
            }
            Mark::Open(_) | Mark::Close => {}
        }
        Ok(())
    }
}

fn trace(context: &CanvasRenderingContext2d, shape: &Shape) -> Result<(), JsValue> {
    context.begin_path();
    match shape {
        Shape::Rect(rect, radius) => {
            context.round_rect_with_f64(
                rect.min.x,
                rect.min.y,
                rect.size().x,
                rect.size().y,
                *radius,
            )?;
        }
        Shape::Path(steps) => steps.iter().for_each(|step| match step {
            Step::Move(to) => context.move_to(to.x, to.y),
            Step::Line(to) => context.line_to(to.x, to.y),
            Step::Curve(control, to) => {
                context.quadratic_curve_to(control.x, control.y, to.x, to.y)
            }
            Step::Close => context.close_path(),
        }),
    }
    Ok(())
}

impl Pen {
    fn fill(&mut self, context: &CanvasRenderingContext2d, ink: Ink) {
        if self.fill.replace(ink) != Some(ink) {
            context.set_fill_style_str(ink.colour(self.theme));
        }
    }

    fn stroke(
        &mut self,
        context: &CanvasRenderingContext2d,
        stroke: Stroke,
    ) -> Result<(), JsValue> {
        let old = self.stroke.replace(stroke);
        if old != Some(stroke) {
            context.set_stroke_style_str(stroke.ink.colour(self.theme));
            context.set_line_width(stroke.width);
        }
        if old.is_some_and(|old| old.dashed) != stroke.dashed {
            let dashes = DASHES.into_iter().filter(|_| stroke.dashed).map(JsValue::from);
            context.set_line_dash(&dashes.collect::<js_sys::Array>())?;
        }
        Ok(())
    }

    fn font(&mut self, context: &CanvasRenderingContext2d, text: &Text) {
        self.fill(context, text.ink);
        let font = Some((text.size, text.bold, text.anchor));
        if std::mem::replace(&mut self.font, font) != font {
            context.set_font(&format!(
                "{} {}px {FONT}",
                if text.bold { 600 } else { 400 },
                text.size
            ));
            context.set_text_align(match text.anchor {
                Anchor::Start => "left",
                Anchor::Middle => "center",
                Anchor::End => "right",
            });
        }
    }
}
