//! The field that names a thing where it stands.

use leptos::{html, prelude::*};
use vaultwright_diagram::{Label, Rect, vec2};
use web_sys::KeyboardEvent;

use super::stage::Stage;

#[component]
pub fn NameField(stage: Stage, label: Label) -> impl IntoView {
    let (text, world) = stage.read(|board| board.field(&label)).unwrap_or_default();
    let is_note = matches!(label, Label::Note(_));
    let title = match label {
        Label::Name(_) => "Name on the canvas",
        Label::Note(_) => "Text of the note",
        Label::Role(_) => "Role on the canvas",
        Label::Attribute(..) => "Attribute on the canvas",
    };
    let label = StoredValue::new(label);
    let field = NodeRef::<html::Textarea>::new();
    let objection = RwSignal::new(None::<String>);
    Effect::new(move || {
        if let Some(field) = field.get() {
            field.set_value(&text);
            let _ = field.focus();
            field.select();
        }
    });
    let typed = move || {
        let text = field.get_untracked().map(|field| field.value()).unwrap_or_default();
        if is_note { text } else { text.replace(['\n', '\t'], " ") }
    };
    let is_open = move || {
        label.try_get_value().is_some_and(|label| *stage.naming.read_untracked() == Some(label))
    };
    let press = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" if !(event.is_composing() || is_note && event.shift_key()) => {
            event.prevent_default();
            if stage.finish_naming(&typed()).is_ok() {
                stage.focus();
            }
        }
        "Escape" => {
            event.prevent_default();
            stage.stop_naming();
            stage.focus();
        }
        _ => {}
    };
    let leave = move |_| {
        if is_open()
            && let Err(reason) = stage.finish_naming(&typed())
        {
            stage.stop_naming();
            stage.editor.notify(format!("{reason} The name stays as it was."));
        }
    };
    let check = move |_| {
        objection.set(stage.read(|board| board.relabel(&label.read_value(), &typed())).err())
    };
    let size = world.size() + if is_note { vec2(0.0, 40.0) } else { vec2(0.0, 0.0) };
    let transform = move || {
        let (camera, _) = stage.camera.get();
        // From afar, the field stays large enough to read.
        let scale = camera.zoom.max(0.9);
        let corner = Rect::around(camera.to_screen(world.centre()), world.size() * scale).min;
        format!("translate({}px,{}px) scale({scale})", corner.x, corner.y)
    };
    let [width, height] = [size.x, size.y].map(|length| format!("{length}px"));
    view! {
        <div class="canvas-naming" class:note=is_note style:transform=transform style:width=width style:height=height>
            <textarea
                node_ref=field
                aria-label=title
                aria-invalid=move || objection.read().is_some().to_string()
                spellcheck=is_note.to_string()
                on:keydown=press
                on:input=check
                on:blur=leave
            />
            {move || objection.get().map(|reason| view! { <p class="error" role="alert">{reason}</p> })}
        </div>
    }
}
