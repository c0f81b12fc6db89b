//! SVG of plain shapes and real text, with no styles or references, so that Visio can edit it.

use std::fmt::{Display, Formatter, Result};

use super::{Anchor, DASHES, Drawing, ICON_STROKE, Ink, Mark, Shape, Step, Stroke, Text, Theme};
use crate::{Rect, Vec2, icon};

pub const FONT: &str = "Inter, 'Segoe UI', system-ui, Roboto, 'Helvetica Neue', Arial, sans-serif";

fn short(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

impl Display for Vec2 {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{} {}", short(self.x), short(self.y))
    }
}

/// Leaves out the characters that XML cannot hold.
fn escaped(text: &str) -> String {
    let allowed = text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    allowed.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

struct Svg<'a> {
    drawing: &'a Drawing,
    sheet: Rect,
    title: &'a str,
    theme: Theme,
}

impl Svg<'_> {
    /// Leaves the element open, for its paint.
    fn shape(f: &mut Formatter<'_>, shape: &Shape) -> Result {
        match shape {
            Shape::Rect(rect, radius) => {
                let [x, y, width, height] =
                    [rect.min.x, rect.min.y, rect.size().x, rect.size().y].map(short);
                write!(
                    f,
                    r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}""#
                )
            }
            Shape::Path(steps) => {
                f.write_str(r#"<path d=""#)?;
                steps.iter().try_for_each(|step| match step {
                    Step::Move(to) => write!(f, "M{to}"),
                    Step::Line(to) => write!(f, "L{to}"),
                    Step::Curve(control, to) => write!(f, "Q{control} {to}"),
                    Step::Close => f.write_str("Z"),
                })?;
                f.write_str("\"")
            }
        }
    }

    fn mark(&self, f: &mut Formatter<'_>, mark: &Mark) -> Result {
        match mark {
            Mark::Fill(shape, ink) => {
                Self::shape(f, shape)?;
                writeln!(f, r#" fill="{}"/>"#, ink.colour(self.theme))
            }
            Mark::Line(shape, Stroke { ink, width, dashed }) => {
                Self::shape(f, shape)?;
                if *dashed {
                    write!(f, r#" stroke-dasharray="{} {}""#, DASHES[0], DASHES[1])?;
                }
                writeln!(
                    f,
                    r#" fill="none" stroke="{}" stroke-width="{width}"/>"#,
                    ink.colour(self.theme)
                )
            }
            Mark::Icon(path, square, ink) => writeln!(
                f,
                r#"<path d="{path}" transform="translate({}) scale({})" fill="none" stroke="{}" stroke-width="{ICON_STROKE}"/>"#,
                square.min,
                short(square.size().x / icon::SIZE),
                ink.colour(self.theme)
            ),
            Mark::Text(Text { text, at, anchor, size, bold, ink, .. }) => {
                write!(f, r#"<text x="{}" y="{}" font-size="{size}""#, short(at.x), short(at.y))?;
                f.write_str(match anchor {
                    Anchor::Start => "",
                    Anchor::Middle => r#" text-anchor="middle""#,
                    Anchor::End => r#" text-anchor="end""#,
                })?;
                f.write_str(if *bold { r#" font-weight="600""# } else { "" })?;
                writeln!(f, r#" fill="{}">{}</text>"#, ink.colour(self.theme), escaped(text))
            }
            Mark::Open(name) => writeln!(f, "<g><title>{}</title>", escaped(name)),
            Mark::Close => writeln!(f, "</g>"),
        }
    }
}

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let (corner, size) = (self.sheet.min, self.sheet.size());
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="{corner} {size}" font-family="{FONT}" stroke-linecap="round" stroke-linejoin="round">"#,
            size.x, size.y
        )?;
        writeln!(f, "<title>{}</title>", escaped(self.title))?;
        self.mark(f, &Mark::Fill(Shape::Rect(self.sheet, 0.0), Ink::Surface))?;
        self.drawing.marks.iter().try_for_each(|mark| self.mark(f, mark))?;
        writeln!(f, "</svg>")
    }
}

impl Drawing {
    pub fn svg(&self, sheet: Rect, title: &str, theme: Theme) -> String {
        Svg { drawing: self, sheet, title, theme }.to_string()
    }
}
