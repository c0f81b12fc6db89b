use crate::prelude::*;

pub const RULE: Rule = Rule {
    code: "links-too-deep",
    title: "Links on links have a limit",
    why: "A link's key holds every business key below it, so keys can double with each level. Links \
          may stand 16 deep, and a key may have 1,000 parts.",
    wrong: &["hubs: [{name: a, key: [k1, k2, k3, k4]}]
links:
  - {name: b, ends: [{hub: a}, {hub: a, role: x}, {hub: a, role: y}, {hub: a, role: z}]}
  - {name: c, ends: [{link: b}, {link: b, role: x}, {link: b, role: y}, {link: b, role: z}]}
  - {name: d, ends: [{link: c}, {link: c, role: x}, {link: c, role: y}, {link: c, role: z}]}
  - {name: e, ends: [{link: d}, {link: d, role: x}, {link: d, role: y}, {link: d, role: z}]}"],
    right: "hubs: [{name: a, key: [k1]}]
links: [{name: b, ends: [{hub: a}, {hub: a, role: x}]}]",
    ..Rule::ERROR
};

pub fn explain(review: &Review, problem: &Problem) -> Finding {
    let title = review.title(problem.subject);
    RULE.about(problem, format!("{title} stands on so many links that its key is too large to compute. Connect it to hubs instead."))
}
