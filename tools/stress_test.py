#!/usr/bin/env python3
"""The stress tests that are too slow for `cargo test`, or need strace.

Usage: tools/stress_test.py target/release/levelkeep
"""

import filecmp
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = str(Path(sys.argv[1]).resolve())


def run(root: Path, arguments: str, *wrapper: str) -> None:
    start = time.monotonic()
    subprocess.run([*wrapper, PROGRAM, "-C", str(root), "-y", *arguments.split()], check=True, stdout=subprocess.DEVNULL, cwd=root)
    print(f"  {arguments}: {time.monotonic() - start:.1f} s")


def level(root: Path, files: int) -> dict[Path, bytes]:
    made = {Path(f"art/{number // 500}/{number}.png"): str(number).encode() for number in range(files)}
    made |= {Path("level.json"): b'{"things":[{}]}', Path("metadata.json"): json.dumps({"name": "Big"}).encode()}
    for name, data in made.items():
        path = root / "levels/big" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return made


def holds(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fifty_thousand_files(root: Path) -> None:
    made = level(root, 50_000)
    for arguments in ["check", "backup big", "backup big", "diff big", "verify", "delete big", "restore big"]:
        run(root, arguments)
    assert holds(root / "levels/big") == made


def no_hard_links(root: Path) -> None:
    made = level(root, 3)
    refusing = ["strace", "-f", "-o", os.devnull, "-e", "trace=link,linkat", "-e", "inject=link,linkat:error=EPERM"]
    for arguments in ["backup big", "backup big", "convert big --to blob", "undo", "verify"]:
        run(root, arguments, *refusing)
    first, second = (backup / "art/0/1.png" for backup in (root / "folder-backups/big").iterdir() if backup.is_dir())
    assert filecmp.cmp(first, second, shallow=False) and not first.samefile(second)
    assert holds(root / "levels/big") == made


if __name__ == "__main__":
    for test in [fifty_thousand_files, no_hard_links]:
        print(test.__name__)
        with tempfile.TemporaryDirectory() as folder:
            test(Path(folder))
