//! Generated models, with the kinds of feed and satellite that a real vault mixes.

const TYPES: [&str; 6] = ["text", "integer", "text(40)", "date", "\"decimal(12,2)\"", "boolean"];
const FEEDS: [&str; 3] =
    ["feed: full", "ordered_by: changed_at, deleted_when: {column: op, equals: D}", "feed: delta"];
const ROWS: usize = 2000;
/// The attributes of a satellite.
const USUAL: usize = 6;

#[derive(Clone, Copy)]
pub enum Size {
    Entities(usize),
    /// In one satellite of each table of a small model.
    Columns(usize),
}

impl Size {
    pub fn title(self) -> String {
        match self {
            Self::Entities(count) => format!("{count} entities"),
            Self::Columns(count) => format!("{count} columns"),
        }
    }

    /// How many tables there are, and how many values each has for its satellites.
    fn shape(self) -> (usize, usize) {
        match self {
            Self::Entities(count) => (count / 5, 3 * USUAL),
            Self::Columns(count) => (3, 2 * USUAL + count),
        }
    }

    /// Each table feeds a hub, a link and three satellites. In the `earlier` version, every tenth
    /// satellite lacks its last attribute.
    pub fn model(self, earlier: bool) -> String {
        let (count, width) = self.shape();
        let [mut tables, mut hubs, mut links, mut satellites] = [const { String::new() }; 4];
        for n in 0..count {
            let (table, feed) = (format!("erp.things_{n}"), FEEDS[n % FEEDS.len()]);
            tables += &format!(
                "  - {{name: things_{n}, {feed}, primary_key: [id], columns: [{{name: id}}, \
                 {{name: owner_id}}, {{name: op}}, {{name: changed_at, type: timestamp}},\n"
            );
            for at in 0..width {
                tables += &format!("      {{name: value_{at}, type: {}}},\n", TYPES[at % 6]);
            }
            tables += "    ]}\n";
            hubs += &format!(
                "- {{name: thing_{n}, key: [thing_{n}_no], from: [{{table: {table}, key: [id]}}]}}\n"
            );
            links += &format!(
                "- name: owning_{n}\n  ends: [{{hub: thing_{n}}}, {{hub: thing_{}, role: owner}}]\n  \
                 from: [{{table: {table}, keys: {{thing_{n}: [id], owner: [owner_id]}}}}]\n",
                n / 4
            );
            for part in 0..3 {
                let end = if part < 2 { (part + 1) * USUAL } else { width };
                let end = end - usize::from(earlier && (3 * n + part) % 10 == 2);
                let names = (part * USUAL..end).map(|at| format!("value_{at}"));
                satellites += &format!(
                    "- {{name: thing_{n}_{part}, hub: thing_{n}, from: {table}, attributes: [{}]}}\n",
                    names.collect::<Vec<_>>().join(", ")
                );
            }
        }
        format!(
            "format: 1\nname: Scale\nsources:\n- name: erp\n  tables:\n{tables}\
             hubs:\n{hubs}links:\n{links}satellites:\n{satellites}"
        )
    }

    /// Lines of CSV for the first table.
    pub fn rows(self) -> impl Iterator<Item = String> {
        let columns = self.shape().1;
        let header: String = (0..columns).map(|at| format!(",value_{at}")).collect();
        let values = ["a remark", "42", "north", "2024-01-31", "12.50", "true"];
        let cells: String = (0..columns).map(|at| format!(",{}", values[at % 6])).collect();
        let rows =
            (0..ROWS).map(move |n| format!("k{n},k{},U,2024-01-31 12:00:00{cells}\n", n / 4));
        [format!("id,owner_id,op,changed_at{header}\n")].into_iter().chain(rows)
    }
}
