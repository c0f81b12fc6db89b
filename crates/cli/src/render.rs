//! `vaultwright render`

use std::path::PathBuf;

use vaultwright_diagram::draw::Theme;
use vaultwright_diagram::{Detail, Drawing, Scene, View};
use vaultwright_plan::Plan;

use crate::failure::Failure;
use crate::files::{self, ModelFile};

/// Draw the model's diagram as SVG
#[derive(clap::Args)]
pub struct Arguments {
    /// The model file
    model: PathBuf,
    /// The file to write, such as model.svg
    #[arg(long)]
    out: PathBuf,
    /// A subject area to draw in place of the whole model
    #[arg(long)]
    diagram: Option<String>,
    /// How much each box tells
    #[arg(long, value_enum, default_value = "keys")]
    detail: Level,
    /// Use dark colours
    #[arg(long)]
    dark: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    /// Names only
    Names,
    /// Keys and attributes
    Keys,
    /// Physical tables and columns
    Tables,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.out.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("svg")) {
        return Err(Failure::usage("the diagram is written as SVG, so --out must end in .svg"));
    }
    let model = ModelFile::open(&arguments.model)?.model;
    let names: Vec<&str> = model.diagrams.iter().map(|diagram| diagram.name.as_str()).collect();
    let diagram = arguments.diagram.as_ref().map_or(Ok(0), |wanted| {
        names.iter().position(|name| name == wanted).ok_or_else(|| {
            Failure::usage(format!("no diagram is called {wanted:?}; the model has {names:?}"))
        })
    })?;
    let detail = match arguments.detail {
        Level::Names => Detail::Names,
        Level::Keys => Detail::Keys,
        Level::Tables => Detail::Tables,
    };
    let plan = (detail == Detail::Tables).then(|| Plan::of(&model));
    let scene = Scene::of(&model, plan.as_ref(), View { diagram, detail, ..View::default() });
    let (drawing, sheet) = Drawing::sheet(&scene);
    let theme = if arguments.dark { Theme::Dark } else { Theme::Light };
    files::write(&arguments.out, drawing.svg(sheet, &model.name, theme))
}
