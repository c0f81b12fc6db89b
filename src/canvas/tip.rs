//! What is said beside the pointer: what a drop would do, or what is wrong with a box.

use leptos::prelude::*;
use vaultwright_diagram::{Board, Hit, Node, Vec2};
use vaultwright_model::{Finding, Severity};

use super::stage::Stage;

const MAX_FINDINGS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Tip {
    at: Vec2,
    /// Each with its class.
    lines: Vec<(&'static str, String)>,
}

impl Tip {
    pub fn of(board: &Board, findings: &[Finding]) -> Option<Self> {
        let (at, lines) = match (board.forecast(), &board.hover) {
            (Some((at, Ok(change))), _) => {
                let caution = change.caution.map(|caution| ("warning", caution.into()));
                (at, [("", change.says.clone())].into_iter().chain(caution).collect())
            }
            (Some((at, Err(reason))), _) => (at, vec![("error", reason.clone())]),
            (None, Hit::Fault(id)) if board.is_idle() => {
                let own = findings
                    .iter()
                    .filter(|it| it.subject == Some(*id) && it.severity != Severity::Hint);
                let class =
                    |severity| if severity == Severity::Error { "error" } else { "warning" };
                let lines =
                    own.take(MAX_FINDINGS).map(|it| (class(it.severity), it.message.clone()));
                (
                    board.camera.to_screen(Node::fault_badge(board.scene.node(*id)?.rect)),
                    lines.collect(),
                )
            }
            _ => return None,
        };
        Some(Self { at, lines })
    }
}

#[component]
pub fn PointerTip(stage: Stage) -> impl IntoView {
    let lines = Memo::new(move |_| {
        stage.tip.read().as_ref().map(|tip| tip.lines.clone()).unwrap_or_default()
    });
    // It opens towards the middle, so that it never leaves the stage.
    let place = move || {
        let (at, size) = (stage.tip.read().as_ref()?.at, stage.camera.read_untracked().1);
        let x = format!("min({}px, {}px - 100%)", at.x + 14.0, size.x - 8.0);
        let y = if at.y > size.y * 0.6 {
            format!("calc({}px - 100%)", at.y - 48.0)
        } else {
            format!("{}px", at.y + 48.0)
        };
        Some(format!("translate({x}, {y})"))
    };
    let line = |(class, text): (&'static str, String)| view! { <p class=class>{text}</p> };
    view! {
        <div class="canvas-tip" role="tooltip" hidden=move || lines.read().is_empty() style:transform=place>
            {move || lines.get().into_iter().map(line).collect_view()}
        </div>
    }
}
