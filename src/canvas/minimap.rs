//! The whole diagram in a corner, while some of it is off the screen.

use std::time::Duration;

use leptos::{html, prelude::*};
use vaultwright_diagram::{Camera, Drawing, Rect, Vec2, vec2};
use web_sys::PointerEvent;

use super::painter::Painter;
use super::stage::Stage;
use crate::editor::Command;

const SIZE: Vec2 = vec2(136.0, 84.0);
/// It is repainted once edits pause for this long, so that it costs a keystroke nothing.
const DELAY: Duration = Duration::from_millis(150);

#[component]
pub fn Minimap(stage: Stage) -> impl IntoView {
    let holder = NodeRef::<html::Div>::new();
    let painter = StoredValue::new_local(Painter::new(false));
    let (bounds, is_wanted) = (RwSignal::new(None::<Rect>), RwSignal::new(true));
    stage.editor.register(Command::new("View", "Show or hide the minimap", move || {
        is_wanted.update(|it| *it ^= true)
    }));
    let lens = move || {
        bounds
            .get()
            .map(|all| Camera::framing(all, Rect::at(Vec2::default(), SIZE).grown(-6.0), 0.12))
    };
    let paint = move || {
        let Some(holder) = holder.try_get_untracked().flatten() else { return };
        bounds.set(stage.read(|board| board.scene.bounds()));
        let Some(lens) = untrack(lens) else { return };
        let density = window().device_pixel_ratio();
        let drawing = stage.read(|board| Drawing::miniature(&board.scene));
        painter.update_value(|painter| {
            let _ = holder.prepend_with_node_1(&painter.canvas);
            painter.resize(SIZE * density);
            let pixels = Rect::at(Vec2::default(), SIZE * density);
            painter.paint(
                &drawing,
                pixels,
                lens.offset * -density,
                lens.zoom * density,
                stage.theme(),
            );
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
        Memo::new(move |_| !is_wanted.get() || bounds.get().is_none_or(|all| seen().encloses(all)));
    let frame = Memo::new(move |_| {
        let shown = lens()
            .filter(|_| !is_hidden.get())
            .map(|lens| lens.rect_to_screen(seen()))
            .unwrap_or_default();
        (shown.min.rounded_to(1.0), shown.size().rounded_to(1.0))
    });
    let size = Memo::new(move |_| frame.get().1);
    let steer = move |event: PointerEvent| {
        let (Some(lens), Some(holder)) = (untrack(lens), holder.get_untracked()) else { return };
        if event.buttons() == 1 {
            let _ = holder.set_pointer_capture(event.pointer_id());
            let at = lens.to_world(vec2(event.offset_x().into(), event.offset_y().into()));
            stage.move_camera(|board| board.camera.centred(at, board.screen()));
        }
    };
    view! {
        <div class="canvas-minimap" aria-hidden="true" hidden=is_hidden node_ref=holder on:pointerdown=steer on:pointermove=steer>
            <div
                style:transform=move || frame.with(|(at, _)| format!("translate({}px,{}px)", at.x, at.y))
                style:width=move || format!("{}px", size.get().x)
                style:height=move || format!("{}px", size.get().y)
            />
        </div>
    }
}
