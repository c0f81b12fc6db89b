"""Times `vaultwright generate` beside `dbt compile`, each as a whole process. See docs/dbt.md."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from .project import CLI, Project
from .test_projects import Database

ENTITIES = 100


def model(entities: int, folder: Path) -> Path:
    """For each five entities: a table, a hub, a link to the hub before, and three satellites."""
    parts: dict[str, list[Any]] = {"tables": [], "hubs": [], "links": [], "satellites": []}
    attributes = [f"value_{number}" for number in range(12)]
    for number in range(entities // 5):
        name, table = f"thing_{number}", f"erp.things_{number}"
        parts["tables"].append(
            {"name": table[4:], "columns": [{"name": it} for it in ["id", "owner_id", *attributes]]}
        )
        parts["hubs"].append(
            {"name": name, "key": ["id"], "from": [{"table": table, "key": ["id"]}]}
        )
        ends = [{"hub": name}, {"hub": f"thing_{max(number - 1, 0)}", "role": "owner"}]
        feed = {"table": table, "keys": {name: ["id"], "owner": ["owner_id"]}}
        parts["links"].append({"name": f"owning_{number}", "ends": ends, "from": [feed]})
        parts["satellites"] += [
            {"name": f"{name}_{at}", "hub": name, "from": table, "attributes": attributes[at::3]}
            for at in range(3)
        ]
    sources = [{"name": "erp", "tables": parts.pop("tables")}]
    file = folder / f"{entities}.vault.yaml"
    file.write_text(
        json.dumps({"format": 1, "name": "Bench", "sources": sources, **parts}, indent=1)
    )
    return file


def timed(command: list[str], output: Path) -> float:
    shutil.rmtree(output, ignore_errors=True)
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        scratch = Path(home)
        file, out = model(ENTITIES, scratch), scratch / "out"

        def ours(file: Path, target: str) -> float:
            return timed([CLI, "generate", str(file), "--target", target, "--out", str(out)], out)

        # The peer compiles only the entities' own models, whose SQL is written out already.
        peer = Project(file, scratch / "peer", "dbt", Database().output())
        for path in [
            *peer.folder.glob("models/*/*"),
            *peer.folder.glob("tests/*"),
            *peer.folder.glob("analyses/*"),
        ]:
            if path.name.startswith(("load_hub", "load_link", "load_sat")):
                path.write_text(
                    "".join(
                        it for it in path.read_text().splitlines(keepends=True) if "ref(" not in it
                    )
                )
            else:
                path.unlink()
        assert len(list(peer.folder.glob("models/*/*.sql"))) == ENTITIES
        compile_all = [str(Path(sys.executable).with_name("dbt")), "compile", *peer.options()]
        rounds = [
            (timed(compile_all, peer.folder / "target"), ours(file, "postgres"), ours(file, "dbt"))
            for _ in range(3)
        ]
        theirs, scripts, project = map(min, zip(*rounds, strict=True))
        print(f"dbt compile of {ENTITIES} models: {theirs:.2f} s")
        for name, taken in (("scripts", scripts), ("dbt project", project)):
            print(f"{name}: {taken:.3f} s, {theirs / taken:.0f}x")
        for entities in map(int, sys.argv[1:] or ["2000", "20000"]):
            file = model(entities, scratch)
            for target in ("postgres", "dbt"):
                taken = ours(file, target)
                print(f"{entities}, {target}: {taken:.2f} s, {1000 * taken / entities:.2f} ms each")


if __name__ == "__main__":
    main()
