use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "hierarchy-without-satellite",
    title: "A hierarchy has a satellite",
    why: "A link only ever gains rows. After a reorganisation it shows both the old parent and the \
          new, and may even show a loop. An effectivity satellite says which one held when.",
    wrong: &["hubs: [{name: employee, key: [staff_no]}]
links: [{name: reports_to, ends: [{hub: employee}, {hub: employee, role: manager}]}]"],
    right: "hubs: [{name: employee, key: [staff_no]}]
links: [{name: reports_to, ends: [{hub: employee, driving: true}, {hub: employee, role: manager}]}]
satellites: [{name: reports_to, link: reports_to, kind: effectivity}]",
    check: Some(check),
    ..Rule::WARNING
};

fn check(review: &Review, findings: &mut Vec<Finding>) {
    for (planned, link) in review.links() {
        let is_hierarchy = match (link.kind, &planned.ends[..]) {
            (LinkKind::Standard, [first, second]) => first.target == second.target,
            (kind, _) => kind == LinkKind::Hierarchical,
        };
        if is_hierarchy && review.satellites_of(Kind::Link, &planned.name).is_empty() {
            let message = format!(
                "Link `{}` is a hierarchy with no satellite. When something moves, nothing will \
                 say which of its parents is the present one.",
                link.name
            );
            let finding = RULE.on(link.id, path![], message);
            findings
                .push(finding.fix("Add an effectivity satellite", review.effectivity_for(link)));
        }
    }
}
