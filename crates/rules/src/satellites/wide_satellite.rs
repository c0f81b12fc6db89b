use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "wide-satellite",
    title: "A very wide satellite may want splitting",
    why: "A change to one attribute stores all of them again. Past 50 attributes, it usually pays \
          to give those that change often a satellite of their own.",
    wrong: &["hubs: [{name: survey, key: [survey_no]}]
satellites:
  - name: answers
    hub: survey
    attributes: [a1, a2, a3, a4, a5, a6, a7, a8, a9, b1, b2, b3, b4, b5, b6, b7, b8, b9,
                 c1, c2, c3, c4, c5, c6, c7, c8, c9, d1, d2, d3, d4, d5, d6, d7, d8, d9,
                 e1, e2, e3, e4, e5, e6, e7, e8, e9, f1, f2, f3, f4, f5, f6]"],
    right: "hubs: [{name: survey, key: [survey_no]}]
satellites: [{name: part_a, hub: survey, attributes: [a1, a2, a3, a4, a5, a6, a7, a8, a9]}]",
    check: Some(check),
    ..Rule::HINT
};

const MOST: usize = 50;

fn check(review: &Review, findings: &mut Vec<Finding>) {
    let is_wide = |it: &Satellite| it.kind == SatelliteKind::Plain && it.attributes.len() > MOST;
    for satellite in review.model.satellites.iter().filter(|it| is_wide(it)) {
        let message = format!(
            "Satellite `{}` has {} attributes, and a change to any one stores them all again. \
             Consider splitting it by how often they change.",
            satellite.name,
            satellite.attributes.len()
        );
        findings.push(RULE.on(satellite.id, path!["attributes"], message));
    }
}
