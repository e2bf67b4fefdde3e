#!/usr/bin/env python3
"""Kills levelkeep, or fills its disk, at each system call that writes, and checks what is left. Needs strace.

Usage: tools/crash_test.py target/release/levelkeep
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CALLS = ["write", "copy_file_range", "fsync", "rename", "renameat2", "linkat", "unlink", "unlinkat", "mkdir"]
FAULTS = ["signal=KILL", "error=ENOSPC"]
COMMANDS = [
    "repair clockwork-garden",
    "convert first-light --to blob",
    "restore volcano backup_level_2026-12-19_17-42-07.blob",
    "restore volcano safe",
    "backup volcano",
    "autosave volcano",
    "restore first-light unedited",
    "label first-light latest edited",
    "merge first-light static-bloom --prefer theirs",
    "delete volcano",
]
Contents = dict[Path, bytes | None]


def contents(folder: Path) -> Contents:
    return {path.relative_to(folder): path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def run(program: str, root: Path, command: str, under: tuple[str, ...] = ()) -> subprocess.CompletedProcess[str]:
    arguments = [*under, program, "-C", str(root), "--yes", *command.split()]
    return subprocess.run(arguments, capture_output=True, text=True, check=False)


def fresh(start: Path) -> Path:
    root = start.with_name("root")
    shutil.rmtree(root, ignore_errors=True)
    return Path(shutil.copytree(start, root))


def problem(program: str, root: Path, states: list[Contents]) -> str | None:
    # A sound level's repair changes nothing, but settles what the crash left.
    if (settled := run(program, root, "repair moss-caves")).returncode != 0:
        return f"the next repair failed: {settled.stdout}{settled.stderr}"
    if contents(root / "levels") not in states:
        return "the levels are neither old nor new"
    if stray := list(root.rglob(".levelkeep-*")):
        return f"stray files: {stray}"
    if (kept := run(program, root, "autosave first-light")).returncode != 0:
        return f"the next version was not kept: {kept.stdout}{kept.stderr}"
    if (verified := run(program, root, "verify")).returncode != 0:
        return f"a snapshot is not whole: {verified.stdout}"
    return None


def main(program: str, work: Path) -> int:
    start, log, faults, failures = work / "start", work / "strace.log", 0, 0
    subprocess.run([program, "demo", str(start)], stdin=subprocess.DEVNULL, capture_output=True, check=True)
    run(program, start, "backup volcano --label safe").check_returncode()
    for command in ["autosave first-light", "label first-light latest unedited", "edit first-light --name Edited"]:
        run(program, start, command).check_returncode()
    (start / "levels/volcano/later.txt").write_text("later work")
    for command in COMMANDS:
        run(program, root := fresh(start), command).check_returncode()
        states = [contents(start / "levels"), contents(root / "levels")]
        for call, fault in itertools.product(CALLS, FAULTS):
            # strace counts each thread's calls apart, so this ends when no thread makes that many.
            for nth in itertools.count(1):
                strace = ("strace", "-f", "-o", str(log), "-e", f"trace={call}", "-e", f"inject={call}:{fault}:when={nth}")
                outcome = run(program, root := fresh(start), command, strace)
                if not any(mark in log.read_text() for mark in ["INJECTED", "SIGKILL"]):
                    break
                faults += 1
                if found := "it panicked" if "panicked" in outcome.stderr else problem(program, root, states):
                    failures += 1
                    print(f"{command}: {fault} at {call} number {nth}: {found}")
    print(f"{faults} faults injected, {failures} failures")
    return 1 if failures or not faults else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        # Or its roots would join the user's list of folders opened before.
        os.environ["XDG_STATE_HOME"] = str(Path(folder) / "state")
        sys.exit(main(sys.argv[1], Path(folder)))
