//! The tools that new boxes are dragged from.

use icondata_lu::LuEllipsis;
use leptos::prelude::*;
use vaultwright_diagram::draw::Tone;
use vaultwright_diagram::{Cargo, Input, Symbol};
use web_sys::{MouseEvent, PointerEvent};

use super::menu::Menu;
use super::stage::Stage;
use crate::ui::IconButton;

/// Each with the command that adds one, and its key.
pub const TOOLS: [(Symbol, &str, &[&str]); 5] = [
    (Symbol::Hub, "Add a hub", &["H"]),
    (Symbol::LINK, "Add a link", &["L"]),
    (Symbol::SATELLITE, "Add a satellite", &["S"]),
    (Symbol::Reference, "Add a reference table", &["R"]),
    (Symbol::Note, "Add a note", &["N"]),
];

#[component]
pub fn Emblem(symbol: Symbol) -> impl IntoView {
    let look = symbol.look();
    let class = match look.tone {
        Tone::Hub => "canvas-emblem of-hub",
        Tone::Link => "canvas-emblem of-link",
        Tone::Satellite => "canvas-emblem of-satellite",
        Tone::Reference => "canvas-emblem of-reference",
        Tone::Assistance => "canvas-emblem of-assistance",
        Tone::Star => "canvas-emblem of-star",
        Tone::Note => "canvas-emblem",
    };
    view! {
        <svg class=class viewBox="0 0 16 16" aria-hidden="true">
            <path d=look.icon />
        </svg>
    }
}

#[component]
pub fn Palette(stage: Stage) -> impl IntoView {
    let tool = move |(symbol, _, keys): (Symbol, &str, &[&str])| {
        let (look, cargo) = (symbol.look(), Cargo::New(symbol));
        let take = move |event: PointerEvent| {
            if event.button() == 0 {
                event.prevent_default();
                stage.focus();
                stage.input(Input::Carry(cargo.clone()));
            }
        };
        // A click that no pointer made cannot say where.
        let insert = move |event: MouseEvent| {
            if event.detail() == 0 {
                stage.act(|board| board.insert(symbol));
            }
        };
        let is_held = move || stage.held.get() == Some(symbol);
        view! {
            <button
                type="button"
                class="canvas-tool quiet"
                title=format!("{}. Drag it on to the canvas, or press {}.", look.meaning, keys[0])
                aria-pressed=move || is_held().to_string()
                on:pointerdown=take
                on:click=insert
            >
                <Emblem symbol />
                <span>{look.title}</span>
            </button>
        }
    };
    let more = move |event: MouseEvent| {
        stage.menu.set(Some(Menu::of_kinds(stage, Menu::beside(stage, &event), false)))
    };
    view! {
        <div class="canvas-palette" role="group" aria-label="Palette">
            {TOOLS.map(tool)}
            <IconButton of=LuEllipsis label="More kinds" on:click=more />
        </div>
    }
}
