//! The canvas, driven without a browser.

mod drawing;
mod gestures;
mod layout;
mod mapping;
mod marts;

use std::sync::Arc;

use vaultwright_diagram::{Board, Cargo, Input, Pointer, Rect, Vec2, Verdict, vec2};
use vaultwright_model::{Id, Model, file};

struct Hand {
    board: Board,
}

fn model(body: &str) -> Model {
    file::read(&format!("format: 1\n{body}")).unwrap()
}

fn pointer(at: Vec2) -> Pointer {
    Pointer { at, ..Pointer::default() }
}

impl Hand {
    fn on(body: &str) -> Self {
        let mut hand = Self { board: Board::sized(vec2(4000.0, 4000.0)) };
        hand.show(model(body));
        hand
    }

    fn show(&mut self, model: Model) {
        self.board.show(Arc::new(model), None, &[], self.board.scene.view.clone());
    }

    fn id(&self, name: &str) -> Id {
        self.board.model.entities().find(|entity| entity.name() == name).expect(name).id()
    }

    fn rect(&self, name: &str) -> Rect {
        self.board.scene.node(self.id(name)).expect(name).rect
    }

    fn select(&mut self, names: &[&str]) {
        self.board.select(names.iter().map(|name| self.id(name)).collect());
    }

    fn apply(&mut self, verdict: Verdict) -> Result<(), String> {
        let change = verdict?;
        let mut model = Model::clone(&self.board.model);
        model.apply(change.edit);
        self.show(model);
        change.select.into_iter().for_each(|ids| self.board.select(ids));
        Ok(())
    }

    fn drag(&mut self, from: Pointer, to: Vec2) -> Result<(), String> {
        self.board.input(Input::Down(from));
        self.board.input(Input::Move(Pointer { at: to, ..from }));
        let outcome = self.board.input(Input::Up(Pointer { at: to, ..from }));
        outcome.map_or(Ok(()), |verdict| self.apply(verdict))
    }

    fn connect(&mut self, from: &str, to: &str) -> Result<(), String> {
        let handle = self.board.handles(self.rect(from))[0];
        self.board.camera.offset = vec2(1000.0, 1000.0);
        let camera = self.board.camera;
        self.drag(pointer(camera.to_screen(handle)), camera.to_screen(self.rect(to).centre()))
    }

    /// On that box, or else on empty space.
    fn drop(&mut self, cargo: Cargo, on: Option<&str>) -> Result<(), String> {
        let at = self.board.scene.bounds().unwrap_or_default().max + vec2(200.0, 200.0);
        self.apply(self.board.propose(&cargo, on.map(|name| self.id(name)), at))
    }

    /// The model's file, with each run of blanks as one.
    fn text(&self) -> String {
        file::write(&self.board.model).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn expect(&self, part: &str) {
        assert!(self.text().contains(part), "{part}\nis not in\n{}", self.text());
    }
}
