#!/usr/bin/env python3
"""The stress tests that are too slow for `cargo test`, or need strace or a disk of their own.

Usage: tools/stress_test.py target/release/levelkeep [TEST...]
"""

import collections
import contextlib
import filecmp
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

PROGRAM = str(Path(sys.argv[1]).resolve())


def run(root: Path, arguments: str, *wrapper: str) -> None:
    begun, command = time.monotonic(), [*wrapper, PROGRAM, "-C", str(root), "-y", *arguments.split()]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=root)
    print(f"  {arguments}: {time.monotonic() - begun:.1f} s")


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


def start(root: Path, arguments: str) -> subprocess.Popen[str]:
    command = [PROGRAM, "-C", str(root), "-y", *arguments.split()]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finish(process: subprocess.Popen[str], *codes: int) -> str:
    output = process.communicate()[0]
    assert process.returncode in codes, output
    return output


def save(file: Path, text: str, by_rename: bool) -> None:
    if by_rename:
        file.with_name("saving.tmp").write_text(text)
        file.with_name("saving.tmp").replace(file)
    else:
        file.write_text(text)


def is_level_or_snapshot(root: Path, file: Path, text: str) -> bool:
    """A copy that only lies somewhere under the root does not count: `history` must list it."""
    snapshots = json.loads(finish(start(root, "history big --json"), 0))["snapshots"]
    places = [file, *(Path(snapshot["path"]) for snapshot in snapshots)]
    files = [place / file.name if place.is_dir() else place for place in places]
    return any(one.is_file() and one.read_bytes() == text.encode() for one in files)


def racing_saves(root: Path) -> None:
    """1,000 saves, by rename and in place, each at a random moment of a change."""
    races = [
        ("convert big --to blob", "level.json"),
        ("repair big", "level.json"),
        ("restore big", "level.json"),
        ("restore big first", "level.json"),
        ("edit big --add-tag new", "metadata.json"),
        ("undo", "level.json"),
    ]
    chance, outcomes = random.Random(11), collections.Counter[tuple[str, str]]()
    model, copy = root / "model", root / "copy"
    level(model, 3)
    finish(start(model, "backup big --label first"), 0)
    for state in ["one", "two", "three"]:
        finish(start(model, "autosave big"), 0)
        (model / "levels/big/level.json").write_text(json.dumps({"things": [{"name": state}]}))
    finish(start(model, "restore big"), 0)

    def begin(command: str) -> subprocess.Popen[str]:
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(model, copy)
        if command.startswith("repair"):
            (copy / "levels/big/level.json").write_text('{"thi')
        return start(copy, command)

    def duration(command: str) -> float:
        process, begun = begin(command), time.monotonic()
        finish(process, 0)
        return time.monotonic() - begun

    usual = {command: sorted(duration(command) for _ in range(5))[2] for command, _ in races}
    for number in range(1000):
        command, name = races[number % len(races)]
        file, text = copy / "levels/big" / name, json.dumps({"name": "Big", "things": [{"save": number}]})
        process = begin(command)
        time.sleep(chance.uniform(0, usual[command] * 1.1))
        save(file, text, by_rename=chance.random() < 0.5)
        output = finish(process, 0, 1)
        # An edit that starts after the save builds on it.
        is_built_on = command.startswith("edit") and json.loads(file.read_text()).get("things") == [{"save": number}]
        assert is_built_on or is_level_or_snapshot(copy, file, text), f"{command} lost save {number}:\n{output}"
        outcomes[command, "refused" if process.returncode else "done"] += 1
    for (command, outcome), count in sorted(outcomes.items()):
        print(f"  {command}: {count} {outcome}, all kept")


@contextlib.contextmanager
def mounted(folder: Path, *mount: str) -> Iterator[Path]:
    folder.mkdir(exist_ok=True)
    subprocess.run([*mount, str(folder)], check=True, stdout=subprocess.DEVNULL)
    try:
        yield folder
    finally:
        subprocess.run(["umount", str(folder)], check=True)


def full_and_unplugged_disk(root: Path) -> None:
    if os.geteuid() != 0:
        return print("  skipped: mounting needs root")
    level(root / "game", 3)
    with mounted(root / "usb", "mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs") as disk:
        for _ in range(3):
            finish(start(root / "game", f"backup big --to {disk}"), 0)
        with contextlib.suppress(OSError):
            (disk / "filler").write_bytes(bytes(1 << 20))
        finish(start(root / "game", f"prune big --from {disk} --keep-last 1"), 0)
        assert len(list((disk / "folder-backups/big").iterdir())) == 2
    assert "was a disk of its own" in finish(start(root / "game", f"backup big --to {disk}"), 1)
    assert not list(disk.iterdir())


def exfat(root: Path) -> None:
    if os.geteuid() != 0 or not shutil.which("mkfs.exfat") or not shutil.which("mount.exfat-fuse"):
        return print("  skipped: it needs root, exfatprogs and exfat-fuse")
    made, image = level(root / "game", 3), root / "image"
    image.write_bytes(bytes(16 << 20))
    subprocess.run(["mkfs.exfat", str(image)], check=True, stdout=subprocess.DEVNULL)
    with mounted(root / "usb", "mount", "-t", "exfat-fuse", "-o", "loop", str(image)) as disk:
        finish(start(root / "game", f"backup big --to {disk}"), 0)
        assert "copying every file" in finish(start(root / "game", f"backup big --to {disk}"), 0)
        for name in ["Hit.wav", "hit.wav"]:
            (root / "game/levels/big" / name).write_text(name)
        assert "Hit.wav and hit.wav" in finish(start(root / "game", f"backup big --to {disk}"), 1)
        # A root there has neither links nor an exchange of names.
        for arguments in [f"restore --all --from {disk}", "convert big --to blob", "undo", "edit big --name New", "undo"]:
            finish(start(disk / "root", arguments), 0)
        assert holds(disk / "root/levels/big") == made


TESTS: list[Callable[[Path], None]] = [racing_saves, full_and_unplugged_disk, exfat, fifty_thousand_files, no_hard_links]

if __name__ == "__main__":
    for test in TESTS:
        if test.__name__ in sys.argv[2:] or not sys.argv[2:]:
            print(test.__name__)
            with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as state:
                # Or its roots would join the user's list of folders opened before.
                os.environ["XDG_STATE_HOME"] = state
                test(Path(folder))
