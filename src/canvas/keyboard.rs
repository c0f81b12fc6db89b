//! The keys that work while the canvas itself has the focus, and what a screen reader is told.

use leptos::prelude::*;
use vaultwright_diagram::{Board, GRID, Input, vec2};
use web_sys::KeyboardEvent;

use super::stage::Stage;

/// How far an arrow key pans, with nothing selected.
const PAN_STEP: f64 = 48.0;

/// For the shortcut sheet: what no command lists.
pub const GESTURES: [(&str, &str); 12] = [
    ("Pan", "Scroll, or Space+drag"),
    ("Zoom", "Pinch, or Mod+scroll"),
    ("Select several", "Drag, or Shift+click"),
    ("Connect", "Drag a + handle"),
    ("Add here", "Double-click"),
    ("Move a copy", "Alt+drag"),
    ("Move without snapping", "Mod+drag"),
    ("Move by a step, or by five", "Arrow, Shift+Arrow"),
    ("Go to the next box", "Mod+Arrow"),
    ("Go through a box's edges", "E"),
    ("Copy, cut, paste", "Mod+C, Mod+X, Mod+V"),
    ("Cancel, or select nothing", "Escape"),
];

impl Stage {
    pub fn press(self, event: &KeyboardEvent) {
        let direction = match event.key().as_str() {
            "ArrowLeft" => vec2(-1.0, 0.0),
            "ArrowRight" => vec2(1.0, 0.0),
            "ArrowUp" => vec2(0.0, -1.0),
            "ArrowDown" => vec2(0.0, 1.0),
            "Enter" => {
                event.prevent_default();
                return self.name(self.read(Board::label));
            }
            "e" if !event.ctrl_key() && !event.meta_key() => {
                return self.update(Board::choose_next_edge);
            }
            _ => return,
        };
        event.prevent_default();
        if event.ctrl_key() || event.meta_key() {
            if let Some(id) = self.read(|board| board.next_towards(direction)) {
                self.update(|board| board.select(vec![id]));
            }
        } else if self.read(|board| board.selected().next().is_none()) {
            return self.move_camera(|board| board.camera.panned(direction * -PAN_STEP));
        } else {
            let step = if event.shift_key() { 5.0 * GRID } else { GRID };
            // A key that is held down makes one undo step.
            if !event.repeat() {
                self.editor.close_field();
            }
            self.editor.type_into("nudge", self.read(|board| board.move_by(direction * step)).edit);
            self.look(|_| {});
        }
        self.show_selection();
    }

    /// Ends the innermost of a gesture, a selection and a focus.
    pub fn escape(self) {
        if !self.read(Board::is_idle) {
            self.input(Input::Cancel);
        } else if !self.chosen.read_untracked().0.is_empty() {
            self.update(|board| board.select(Vec::new()));
        } else {
            self.look(|view| view.focus.clear());
        }
    }
}
