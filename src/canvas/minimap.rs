//! The whole diagram in a corner, while some of it is off the screen.

use std::time::Duration;

use leptos::{html, prelude::*};
use vaultwright_diagram::draw::Theme;
use vaultwright_diagram::{Camera, Drawing, Rect, Vec2, vec2};
use web_sys::PointerEvent;

use super::painter::Painter;
use super::stage::Stage;
use crate::editor::Command;

const SIZE: Vec2 = vec2(136.0, 84.0);
/// Nobody gets lost among so few, and it would cover some of them.
const FEW_BOXES: usize = 20;
const LEAST_FRAME: f64 = 4.0;
/// It is repainted once edits pause for this long, so that it costs a keystroke nothing.
const DELAY: Duration = Duration::from_millis(150);

#[component]
pub fn Minimap(stage: Stage) -> impl IntoView {
    let holder = NodeRef::<html::Div>::new();
    // The boxes are kept in one bitmap, and shown in another with the screen's frame on them.
    let painters = StoredValue::new_local((Painter::new(), Painter::new()));
    let (bounds, has_many) = (RwSignal::new(None::<Rect>), RwSignal::new(false));
    let wish = RwSignal::new(None);
    let is_wanted = move || wish.get().unwrap_or(has_many.get());
    stage.editor.register(Command::new("View", "Show or hide the minimap", move || {
        wish.set(Some(!is_wanted()))
    }));
    let lens = move || {
        bounds
            .get()
            .map(|all| Camera::framing(all, Rect::at(Vec2::default(), SIZE).grown(-6.0), 0.12))
    };
    let paint = move || {
        let Some(holder) = holder.try_get_untracked().flatten() else { return };
        bounds.set(stage.read(|board| board.scene.bounds()));
        has_many.set(stage.read(|board| board.scene.nodes.len() > FEW_BOXES));
        let Some(lens) = untrack(lens) else { return };
        let ground = lens.rect_to_world(Rect::at(Vec2::default(), SIZE).grown(1.0));
        let drawing = stage.read(|board| Drawing::miniature(&board.scene, ground));
        painters.update_value(|(kept, shown)| {
            let _ = holder.append_child(&shown.canvas);
            draw(kept, None, &drawing, lens, stage.theme());
        });
    };
    Effect::new(move |waiting: Option<Option<TimeoutHandle>>| {
        stage.redrawn.track();
        stage.editor.dark.track();
        waiting.flatten().inspect(|timer| timer.clear());
        set_timeout_with_handle(paint, DELAY).ok()
    });
    let seen = move || {
        stage.camera.with(|(camera, size)| camera.rect_to_world(Rect::at(Vec2::default(), *size)))
    };
    let is_hidden =
        Memo::new(move |_| !is_wanted() || bounds.get().is_none_or(|all| seen().encloses(all)));
    // In whole pixels, so that a small pan does not repaint it.
    let frame = Memo::new(move |_| {
        let shown = lens().filter(|_| !is_hidden.get())?.rect_to_screen(seen());
        let size = vec2(shown.size().x.max(LEAST_FRAME), shown.size().y.max(LEAST_FRAME));
        Some(Rect::at(shown.min.rounded_to(1.0), size.rounded_to(1.0)).grown(-0.5))
    });
    Effect::new(move || {
        let (Some(lens), Some(frame)) = (lens(), frame.get()) else { return };
        let frame = Drawing::frame(lens.rect_to_world(frame), lens.zoom);
        painters.update_value(|(kept, shown)| draw(shown, Some(kept), &frame, lens, stage.theme()));
    });
    let steer = move |event: PointerEvent| {
        let (Some(lens), Some(holder)) = (untrack(lens), holder.get_untracked()) else { return };
        if event.buttons() == 1 {
            let _ = holder.set_pointer_capture(event.pointer_id());
            let at = lens.to_world(vec2(event.offset_x().into(), event.offset_y().into()));
            stage.move_camera(|board| board.camera.centred(at, board.screen()));
        }
    };
    view! {
        <div
            class="canvas-minimap"
            aria-hidden="true"
            hidden=is_hidden
            node_ref=holder
            on:pointerdown=steer
            on:pointermove=steer
        />
    }
}

fn draw(
    painter: &mut Painter,
    ground: Option<&Painter>,
    drawing: &Drawing,
    lens: Camera,
    theme: Theme,
) {
    let density = window().device_pixel_ratio();
    painter.resize(SIZE * density);
    ground.inspect(|ground| painter.copy(ground, painter.pixels()));
    painter.paint(drawing, painter.pixels(), lens.offset * -density, lens.zoom * density, theme);
}
