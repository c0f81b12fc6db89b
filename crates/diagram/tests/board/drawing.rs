use vaultwright_diagram::draw::Theme;
use vaultwright_diagram::{Detail, Drawing, Scene, View};
use vaultwright_plan::Plan;

use crate::model;

const MODEL: &str = r#"
hubs: [{name: "<b>&\x01", key: [no]}, {name: order, key: [no]}]
links: [{name: sale, kind: transactional, ends: [{hub: order, role: sold}, {hub: order}]}]
"#;

fn svg(detail: Detail) -> String {
    let model = model(MODEL);
    let scene = Scene::of(&model, Some(&Plan::of(&model)), View { detail, ..View::default() });
    let (drawing, sheet) = Drawing::sheet(&scene);
    drawing.svg(sheet, "</title>", Theme::Light)
}

#[test]
fn each_entity_is_a_group_and_names_stay_text() {
    let svg = svg(Detail::Keys);
    assert_eq!(svg.matches("<g>").count(), 4, "three entities and the legend");
    assert!(svg.contains("<g><title>&lt;b&gt;&amp; </title>") && svg.contains(">sold</text>"));
    assert!(!svg.contains("<b>") && svg.contains("<title>&lt;/title&gt;</title>"));
    assert!(svg.contains(">Transactional link</text>") && !svg.contains("Satellite"));
}

#[test]
fn each_level_tells_more() {
    let shows =
        |text: &str| Detail::ALL.map(|detail| svg(detail).contains(&format!(">{text}</text>")));
    assert_eq!(shows("no"), [false, true, true]);
    assert_eq!(shows("hub_order"), [false, false, true]);
    assert_eq!(shows("load_dts"), [false, false, true]);
}

#[test]
fn the_same_file_gives_the_same_picture() {
    assert_eq!(svg(Detail::Keys), svg(Detail::Keys));
}
