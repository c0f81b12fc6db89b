"""Runs an outside suite through dbt: `-m dbt_checks.acceptance FLAVOUR SUITE CASE... [OPTION...]`.

SUITE is the folder of its `accept.py`, whose scripts this replaces by dbt's commands.
"""

import sys
from importlib import import_module
from typing import Any

from .project import DbtError, Project, postgres

COMMANDS = {
    "sources": ["run-operation", "create_sources"],
    "create": ["run", "--select", "vault_create"],
    "load": ["build"],
    "undo": ["run-operation", "undo_load"],
}


def main() -> int:
    flavour, suite = sys.argv[1:3]
    sys.argv[1:3] = ["--engine", "postgres"]
    sys.path.append(suite)
    accept: Any = import_module("accept")

    def generate(vault: Any, model: dict[str, Any]) -> None:
        vault.model, vault.failed_tests = model, None
        vault.file = accept.save_model(model, vault.scratch / "m.vault.yaml", vault.settings)
        print("a case starts", file=sys.stderr)
        output = postgres(vault.engine.connection.info.host, "trial")
        vault.project = Project(vault.file, vault.scratch / "project", flavour, output)

    def run(vault: Any, script: str) -> None:
        try:
            failed = vault.project.dbt(*COMMANDS[script])
        except DbtError as error:
            raise accept.ScriptFailed(f"{script}: {error}") from error
        vault.failed_tests = failed if script == "load" else None

    def faults(vault: Any) -> list[str]:
        failed: list[str] | None = vault.failed_tests
        vault.failed_tests = None
        return vault.project.dbt("test") if failed is None else failed

    accept.Vault.generate, accept.Vault.run, accept.Vault.faults = generate, run, faults
    return int(accept.main())


if __name__ == "__main__":
    sys.exit(main())
