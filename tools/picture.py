#!/usr/bin/env python3
"""Makes the README's picture: runs the demo in tmux, and draws what is on its screen.

    tools/picture.py PROGRAM [OUT.png]

Needs tmux, Pillow and the font DejaVu Sans Mono.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageColor, ImageDraw, ImageFont

COLUMNS, ROWS = 116, 30
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 10
PAPER, INK = "#1b1d23", "#d5d8de"
PALETTE = ["#1b1d23", "#e56b75", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", "#d5d8de"]


@dataclass(frozen=True)
class Pen:
    ink: str = INK
    paper: str = PAPER
    is_bold: bool = False
    is_faint: bool = False
    is_reversed: bool = False

    def after(self, codes: list[int]) -> "Pen":
        """The pen that an SGR escape sequence leaves."""
        match codes:
            case []:
                return self
            case [38 | 48 as part, 2, red, green, blue, *rest]:
                pen = self.coloured(part, f"#{red:02x}{green:02x}{blue:02x}")
            case [38 | 48 as part, 5, number, *rest]:
                pen = self.coloured(part, PALETTE[number % 8])
            case [0, *rest]:
                pen = Pen()
            case [1 | 2 | 7 as code, *rest]:
                pen = replace(self, is_bold=self.is_bold or code == 1, is_faint=self.is_faint or code == 2, is_reversed=self.is_reversed or code == 7)
            case [39 | 49 as part, *rest]:
                pen = self.coloured(part - 1, INK if part == 39 else PAPER)
            case [code, *rest]:
                pen = self.coloured(code // 10 * 10 + 8, PALETTE[code % 10]) if 30 <= code <= 47 else self
        return pen.after(rest)

    def coloured(self, part: int, colour: str) -> "Pen":
        return replace(self, ink=colour) if part == 38 else replace(self, paper=colour)


def screen_of(program: Path, home: Path) -> str:
    def tmux(*words: str) -> str:
        environment = {**os.environ, "HOME": str(home), "LANG": "C.UTF-8"}
        return subprocess.check_output(["tmux", "-u", "-S", str(home / "socket"), *words], text=True, env=environment)

    def wait_for(text: str) -> None:
        for _ in range(200):
            if text in tmux("capture-pane", "-p"):
                return
            time.sleep(0.05)
        sys.exit(f"{text!r} never came to the screen")

    demo = ["env", "COLORTERM=truecolor", str(program), "demo", str(home / "demo")]
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), *demo)
    try:
        wait_for("autosave on")
        tmux("send-keys", "/neon", "Enter", "Escape")
        wait_for("Restore the level")
        time.sleep(1)
        return tmux("capture-pane", "-p", "-e", "-N")
    finally:
        tmux("kill-server")


def draw(screen: str) -> Image.Image:
    picture = Image.new("RGB", (COLUMNS * CELL_WIDTH + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN), PAPER)
    canvas = ImageDraw.Draw(picture)
    regular, bold = (ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 15) for weight in ("", "-Bold"))
    pen = Pen()
    for row, line in enumerate(screen.splitlines()):
        left, top = MARGIN, MARGIN + row * CELL_HEIGHT
        for codes, letter in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if not letter:
                pen = pen.after([int(code or 0) for code in codes.split(";")])
                continue
            ink, paper = (pen.paper, pen.ink) if pen.is_reversed else (pen.ink, pen.paper)
            if pen.is_faint:
                ink = "#" + "".join(f"{(3 * a + 2 * b) // 5:02x}" for a, b in zip(ImageColor.getrgb(ink), ImageColor.getrgb(paper)))
            right, middle, bottom = left + CELL_WIDTH - 1, top + CELL_HEIGHT // 2, top + CELL_HEIGHT - 1
            canvas.rectangle((left, top, right, bottom), fill=paper)
            if letter in "▀▄":
                canvas.rectangle((left, top, right, middle - 1) if letter == "▀" else (left, middle, right, bottom), fill=ink)
            else:
                canvas.text((left, top), letter, font=bold if pen.is_bold else regular, fill=ink)
            left += CELL_WIDTH
    return picture


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    out = Path(sys.argv[2]) if len(sys.argv) == 3 else Path(__file__).parent.parent / "docs" / "screen.png"
    with tempfile.TemporaryDirectory() as home:
        draw(screen_of(Path(sys.argv[1]).resolve(), Path(home))).save(out, optimize=True)


if __name__ == "__main__":
    main()
