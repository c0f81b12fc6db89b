//! `vaultwright completions`

use clap_complete::Shell;

use crate::failure::Failure;
use crate::files;

/// Print a shell's script that completes commands and options
#[derive(clap::Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: clap::Command) -> Result<(), Failure> {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(arguments.shell, &mut command, name, &mut script);
    files::print(script)
}
