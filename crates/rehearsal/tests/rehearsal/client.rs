//! DuckDB's own client, kept open, as a rehearsal's engine.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::process::{Child, Stdio};

use serde_json::{Map, Value};
use tempfile::TempDir;
use vaultwright_model::Target;
use vaultwright_rehearsal::{Engine, Row};
use vaultwright_testbed::Database;

const DONE: &str = "<done>";

pub struct Client {
    session: RefCell<(Child, BufReader<PipeReader>)>,
    folder: TempDir,
    _database: Database,
}

impl Client {
    pub fn start() -> Self {
        let (database, folder) = (Database::new(Target::Duckdb), TempDir::new().unwrap());
        std::fs::create_dir(folder.path().join("rows")).unwrap();
        let (printed, printer) = io::pipe().unwrap();
        let mut client = database.client();
        client.current_dir(&folder).stdin(Stdio::piped());
        let mut child =
            client.stdout(printer.try_clone().unwrap()).stderr(printer).spawn().unwrap();
        let settings = ".bail off\n.mode jsonlines\nSET TimeZone = 'UTC';";
        writeln!(child.stdin.as_mut().unwrap(), "{settings}").unwrap();
        Self {
            session: RefCell::new((child, BufReader::new(printed))),
            folder,
            _database: database,
        }
    }
}

impl Engine for Client {
    async fn run(&self, statement: &str) -> Result<Vec<Row>, String> {
        // Columns of one name would be one key in JSON, and a subquery tells them apart.
        let statement = match statement.starts_with("SELECT") && !statement.ends_with(';') {
            true => format!("FROM ({statement})"),
            false => statement.trim_end().trim_end_matches(';').into(),
        };
        let (child, printed) = &mut *self.session.borrow_mut();
        writeln!(child.stdin.as_mut().unwrap(), "{statement};\n.print {DONE}").unwrap();
        let lines = printed.lines().map(Result::unwrap).take_while(|line| line != DONE);
        let lines: Vec<String> = lines.collect();
        let row = |line: &String| {
            let cells: Map<String, Value> =
                serde_json::from_str(line).map_err(|_| lines.join("\n"))?;
            Ok(cells.values().map(|cell| cell.as_str().map(str::to_owned)).collect())
        };
        lines.iter().filter(|line| !line.is_empty()).map(row).collect()
    }

    async fn put(&self, path: &str, text: &str) -> Result<(), String> {
        std::fs::write(self.folder.path().join(path), text).map_err(|error| error.to_string())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.session.get_mut().0.wait().ok();
    }
}
