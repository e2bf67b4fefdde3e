#!/usr/bin/env python3
"""Makes levels_sample: a small, model-made game folder. Needs Pillow and a built levelkeep.

Usage: tools/make_samples.py target/debug/levelkeep
"""

import base64
import io
import json
import math
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import uuid
import wave
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFilter

ROOT = Path(__file__).resolve().parent.parent / "levels_sample"
Json = dict[str, Any]
Colour = tuple[int, int, int]


@dataclass
class Sample:
    folder: str
    name: str
    description: str
    tags: list[str]
    seconds: int
    difficulty: int
    objects: int
    sky: Colour
    glow: Colour
    blob: bool = False

    @property
    def id(self) -> str:
        return str(uuid.UUID(int=random.Random(self.folder).getrandbits(128), version=4))

    @property
    def path(self) -> Path:
        return ROOT / "levels" / self.folder


SAMPLES = [
    Sample("first-light", "First Light", "A gentle start: slow rings at sunrise.", ["tutorial", "ambient"], 102, 2, 36, (40, 24, 80), (255, 190, 90)),
    Sample("neon-drift", "Neon Drift", "Lanes of light, then a boss on the last chorus.", ["synthwave", "boss"], 184, 4, 84, (24, 8, 56), (255, 70, 190)),
    Sample("tide-pool", "Tide Pool", "Waves that come back faster each time.", ["chill", "water"], 130, 3, 48, (4, 36, 64), (70, 225, 220), True),
    Sample("volcano", "Volcano", "Five minutes of falling fire.", ["metal", "boss", "marathon"], 295, 7, 160, (36, 6, 6), (255, 120, 30), True),
    Sample("clockwork-garden", "Clockwork Garden", "Gears and petals, in three-four time.", ["waltz", "patterns"], 151, 5, 40, (10, 40, 24), (190, 235, 100)),
    Sample("glass-storm", "Glass Storm", "Shards from every side.", ["breakcore", "fast"], 168, 6, 72, (16, 22, 44), (170, 205, 255)),
    Sample("etoile-filante", "Étoile filante", "Follow the falling star.", ["piano", "ambient"], 141, 3, 44, (8, 10, 40), (255, 245, 190), True),
    Sample("paper-lanterns", "Paper Lanterns", "A festival night.", ["folk", "chill"], 119, 2, 30, (44, 12, 24), (255, 160, 110)),
    Sample("static-bloom", "Static Bloom", "Flowers made of noise.", ["glitch", "patterns"], 203, 8, 56, (22, 22, 26), (150, 255, 150), True),
]
CHECKPOINTS = ["Verse", "Chorus", "Finale"]
SQUARE, NONE = "00000000-0000-0000-0000-000000001000", str(uuid.UUID(int=0))


def wrapped(members: Json, generation: int = 1) -> Json:
    return {"g": generation, "v": members}


def bullet(number: int, frames: int, dice: random.Random) -> list[Any]:
    def keys(count: int) -> list[Json]:
        place = lambda: {"x": round(dice.uniform(-16, 16), 2), "y": round(dice.uniform(-9, 9), 2)}
        return [{"v": [0, place()], "f": 1 + 60 * key, "e": dice.randrange(12)} for key in range(count)]

    start = max(1, int(frames * min(0.9, dice.gauss(dice.choice([0.15, 0.45, 0.5, 0.8, 0.8]), 0.09))))
    name = f"{dice.choice(['ring', 'beam', 'spiral', 'wall', 'spark'])} {number}"
    span = [start, dice.randrange(frames // 20, frames // 10)]
    return [1, {"id": number, "name": name, "sp": span, "shid": SQUARE, "cid": NONE, "pos": keys(3), "sz": keys(1)}]


def level(sample: Sample, objects: int) -> Json:
    dice, frames = random.Random(sample.name), sample.seconds * 60
    checkpoints = [{"f": frames * (at + 1) // 4, "name": name} for at, name in enumerate(CHECKPOINTS)]
    return wrapped({
        "settings": wrapped({"fdur": frames, "idctr": objects + 1, "aidctr": 2}),
        "game": wrapped({
            "events": wrapped({"checkpoints": checkpoints}),
            "objs": [bullet(number + 1, frames, dice) for number in range(objects)],
        }),
        "audio": wrapped({"tracks": [{"aid": 1, "auid": -1, "sp": [1, frames], "name": "song"}]}),
        "resources": wrapped({"audios": [{"auid": -1, "src": [{"uri_type": 1, "uri": "song.wav"}]}]}),
    })


def metadata(sample: Sample) -> Json:
    text = lambda value: [0, {"v": value}]
    members = {
        "level_id": sample.id,
        "name": text(sample.name),
        "desc": text(sample.description),
        "authors": [{"name": text("levelkeep")}],
        "tags": sample.tags,
        "duration": sample.seconds,
        "difficulty": sample.difficulty,
    }
    return wrapped(members, 3)


def encoded(program: str, sample: Sample, objects: int, ending: str) -> dict[str, bytes]:
    """Both documents with every default filled in, by a trip through levelkeep's own codec."""
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root) / "level"
        folder.mkdir()
        (folder / "level.json").write_text(json.dumps(level(sample, objects)))
        (folder / "metadata.json").write_text(json.dumps(metadata(sample)))
        for to in ["blob", ending]:
            subprocess.run([program, "-C", root, "-y", "convert", "level", "--to", to], check=True, capture_output=True)
        return {file.name: file.read_bytes() for file in folder.iterdir()}


def cover(sample: Sample) -> None:
    side, dice = 192, random.Random(sample.folder)
    picture = Image.new("RGB", (side, side))
    pen = ImageDraw.Draw(picture)
    mix = lambda share: tuple(int(sky + (glow - sky) * share) for sky, glow in zip(sample.sky, sample.glow))
    x, y = dice.randrange(70, 122), dice.randrange(70, 112)
    for radius in range(side, 0, -2):
        pen.ellipse([x - radius, y - radius, x + radius, y + radius], fill=mix(min(1, (36 / radius) ** 2)))
    for step in range(arms := dice.choice([5, 6, 8])):
        for far in range(52, 150, 18):
            angle = math.tau * step / arms + far / 70
            at = (x + far * math.cos(angle), y + far * math.sin(angle))
            pen.ellipse([at[0] - 4, at[1] - 4, at[0] + 4, at[1] + 4], fill=mix(0.9))
    hills = [(at, dice.randrange(140, 172)) for at in range(0, side + 1, 32)]
    pen.polygon([(0, side), *hills, (side, side)], fill=tuple(channel // 3 for channel in sample.sky))
    picture.filter(ImageFilter.SMOOTH).quantize(48).save(sample.path / "logo.png", optimize=True)


def song(sample: Sample) -> None:
    pitch = 220 + 20 * sample.difficulty
    with wave.open(str(sample.path / "song.wav"), "wb") as out:
        out.setparams((1, 2, 8000, 0, "NONE", ""))
        out.writeframes(b"".join(struct.pack("<h", int((4000 - at) * math.sin(math.tau * pitch * at / 8000))) for at in range(4000)))


def make(program: str, sample: Sample) -> None:
    ending = "blob" if sample.blob else "json"
    sample.path.mkdir(parents=True)
    for name, data in encoded(program, sample, sample.objects, ending).items():
        (sample.path / name).write_bytes(data)
    cover(sample)
    song(sample)
    ages = {"neon-drift": [0, 12, 20], "volcano": [4, 30], "glass-storm": [40], "first-light": [3], "clockwork-garden": [6]}
    for age, fewer in enumerate(ages.get(sample.folder, [])):
        copy = ROOT / "backups" / sample.id / f"backup_level_2026-12-{20 - age}_1{8 - age}-42-07.{ending}"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(encoded(program, sample, sample.objects - fewer, ending)[f"level.{ending}"])


def damage(program: str) -> None:
    levels = ROOT / "levels"
    (levels / "neon-drift/level.json").unlink()
    edited = levels / "clockwork-garden/level.json"
    edited.write_text(edited.read_text().replace('"fps":60,', '"fps":60, // was 30\n').replace('"seed":0,', '"seed":7\n'))
    cut = levels / "glass-storm/level.json"
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 9 // 10])
    (levels / "paper-lanterns/metadata.json").unlink()
    tide = next(sample for sample in SAMPLES if sample.folder == "tide-pool")
    (tide.path / "level.json").write_bytes(encoded(program, tide, tide.objects, "json")["level.json"])


def plain() -> None:
    folder = ROOT / "levels/moss-caves"
    folder.mkdir()
    dice = random.Random("moss")
    things = [{"id": at + 1, "type": dice.choice(["coin", "bat", "spring"]), "x": dice.randrange(64), "y": dice.randrange(18)} for at in range(14)]
    card = {"id": "moss-caves", "title": "Moss Caves", "description": "A plain level, in another game's own JSON.", "author": "levelkeep", "tags": ["platformer"]}
    (folder / "level.json").write_text(json.dumps({"width": 64, "height": 18, "gravity": 9.5, "entities": things}, indent=2) + "\n")
    (folder / "metadata.json").write_text(json.dumps(card, indent=2) + "\n")


def tile_map() -> None:
    zones = {"sea": ("Open Sea", "#1f5f8b"), "sand": ("Dunes", "#d8c27a"), "grass": ("Meadow", "#6aa84f"), "wood": ("Pines", "#2d6a3e"), "rock": ("Rock", "#77727e")}
    coast, cave = {}, {}
    for x, y in ((x, y) for y in range(14) for x in range(22)):
        height = 1 - math.hypot((x - 11) / 10, (y - 6.5) / 6.2) + 0.13 * math.sin(x * 0.9) * math.cos(y * 0.8)
        coast[f"{x}_{y}"] = {"z": list(zones)[sum(height > step for step in (0.1, 0.28, 0.55, 0.8))]}
        if x < 12 and y < 8 and (depth := math.hypot((x - 5.5) / 6, (y - 3.5) / 4)) < 1:
            cave[f"{x}_{y}"] = {"z": "sea" if depth < 0.35 else "sand" if depth < 0.7 else "rock"}
    layers = {
        "world": {"name": "Coast", "tiles": coast, "labels": {"a": {"x": 5, "y": 10, "text": "Low Tide"}}, "markers": {"a": {"x": 11, "y": 6, "icon": "▲", "link": "cave"}}},
        "cave": {"name": "Sea Cave", "tiles": cave, "labels": {"a": {"x": 5, "y": 3, "text": "Pool"}}, "markers": {"a": {"x": 2, "y": 3, "icon": "◆", "link": "world"}}},
    }
    document = {"zones": {key: {"name": name, "color": colour} for key, (name, colour) in zones.items()}, "layers": layers, "layerOrder": list(layers)}
    (ROOT / "levels/salt-coast.json").write_text(json.dumps(document, ensure_ascii=False, separators=(",", ":")))


def battle_map() -> None:
    """Cropped, so that its origin is not zero."""
    (left, top), (columns, rows), cell = (3, 2), (12, 9), 32
    picture = Image.new("RGB", (columns * cell, rows * cell), (52, 84, 48))
    pen = ImageDraw.Draw(picture)
    for x, y in ((x, y) for y in range(1, 8) for x in range(1, 11)):
        pen.rectangle([x * cell, y * cell, (x + 1) * cell, (y + 1) * cell], fill=(128, 96, 64) if x > 6 else (112, 108, 104), outline=(72, 68, 64))
    picture.quantize(8).save(png := io.BytesIO(), "PNG", optimize=True)
    at = lambda x, y: {"x": left + x, "y": top + y}
    walls = [[(3, 8), (1, 8), (1, 1), (11, 1), (11, 8), (4, 8)], [(7, 1), (7, 4)], [(7, 5), (7, 8)]]
    document = {
        "format": 0.2,
        "resolution": {"map_origin": at(0, 0), "map_size": {"x": columns, "y": rows}, "pixels_per_grid": cell},
        "line_of_sight": [[at(*point) for point in wall] for wall in walls],
        "portals": [{"bounds": [at(*a), at(*b)], "closed": True} for a, b in [((3, 8), (4, 8)), ((7, 4), (7, 5))]],
        "lights": [{"position": at(4, 4), "range": 4, "intensity": 1, "color": "ffffc060", "shadows": True}],
        "environment": {"baked_lighting": False, "ambient_light": "ffffffff"},
        "image": base64.b64encode(png.getvalue()).decode(),
    }
    (ROOT / "levels/old-guardhouse.uvtt").write_text(json.dumps(document, indent=1) + "\n")


def write_files(folder: str, files: dict[str, Json | str | Image.Image]) -> None:
    for name, content in files.items():
        path = ROOT / "levels" / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Image.Image):
            content.save(path, optimize=True)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")


def project() -> None:
    tiles, spark, gem = (Image.new("RGBA", size) for size in [(32, 16), (16, 16), (16, 16)])
    ImageDraw.Draw(tiles).rectangle([0, 0, 31, 15], fill="#6b4a2f")
    ImageDraw.Draw(tiles).rectangle([0, 0, 15, 4], fill="#5fae4a")
    ImageDraw.Draw(spark).ellipse([1, 1, 14, 15], fill="#ffb02e")
    ImageDraw.Draw(spark).rectangle([10, 5, 11, 8], fill="#301800")
    ImageDraw.Draw(gem).polygon([(8, 1), (14, 8), (8, 15), (2, 8)], fill="#ff5fa8")

    def sprite(name: str, frames: int) -> Json:
        return {"image": f"{name}.png", "frameW": 16, "frameH": 16, "frames": frames, "origin": [8, 16], "bbox": [0, 0, 16, 16]}

    def room(sky: Colour, rows: list[str], following: str) -> Json:
        things = [{"object": "Spark", "x": 24, "y": 80}, {"object": "Gem", "x": 152, "y": 44, "vars": {"leadsTo": following}}]
        return {"width": 192, "height": 112, "layers": [
            {"type": "instances", "name": "Things", "depth": 0, "instances": things},
            {"type": "tiles", "name": "Ground", "depth": 100, "tileset": "Ground", "data": [",".join(row) for row in ["0" * 12] * 3 + rows]},
            {"type": "background", "name": "Sky", "depth": 200, "color": sky},
        ]}

    keys = {"left": ["Left"], "right": ["Right"], "jump": ["Space", "Pad:A"]}
    write_files("spark-jump", {
        "project.brasa": {"formatVersion": 2, "name": "Spark Jump", "width": 192, "height": 112, "startRoom": "Meadow", "input": keys},
        "rooms/Meadow.room.json": room((120, 190, 240), ["000000001110", "000001100000", "111100000011", "222211111122"], "Dusk"),
        "rooms/Dusk.room.json": room((60, 40, 100), ["000000000111", "000000010222", "111001020222", "222002020222"], "Meadow"),
        "objects/Spark.obj.json": {"sprite": "spark", "visible": True, "solid": False, "gravity": 0.3, "vars": []},
        "objects/Spark.hpp": "#pragma once\n\nstruct Spark {\n    void step();\n};\n",
        "objects/Spark.cpp": '#include "Spark.hpp"\n\nvoid Spark::step() {}\n',
        "objects/Gem.obj.json": {"sprite": "gem", "visible": True, "solid": False, "vars": [{"name": "leadsTo", "type": "room", "default": ""}]},
        "art/Ground.tileset.json": {"sprite": "ground", "collision": "ss", "terrains": []},
        **{f"art/{name}.sprite.json": sprite(name, frames) for name, frames in [("spark", 1), ("gem", 1), ("ground", 2)]},
        **{f"art/{name}.png": picture for name, picture in [("spark", spark), ("gem", gem), ("ground", tiles)]},
    })


def mods() -> None:
    for folder, about, order, colour, speed in [("swift-boots", "Everyone walks faster.", 2, "#4fc3f7", 25), ("slow-mud", "Mud everywhere.", 1, "#8d6e4f", 8)]:
        preview, title = Image.new("RGB", (64, 64), "#1c1c28"), folder.replace("-", " ").title()
        for step in range(order + 1):
            ImageDraw.Draw(preview).polygon([(8 + 16 * step, 14), (26 + 16 * step, 32), (8 + 16 * step, 50)], fill=colour)
        write_files(folder, {
            "modinfo.json": {"title": title, "version": "1.0", "description": about, "tags": ["balance"], "order": order},
            "preview.png": preview.resize((256, 256), Image.Resampling.NEAREST),
            "data/stats.json": {"Speed": {"Total": {"now": speed}}, title.split()[1]: {"Item": {"slot": "feet"}}},
        })


def libraries() -> None:
    guid = lambda name: str(uuid.UUID(int=random.Random(name).getrandbits(128), version=4))
    files: dict[str, Json] = {}
    for sample in SAMPLES[:3]:
        shades = [[round((sky + (glow - sky) * (at % 8) / 7) / 255, 3) for sky, glow in zip(sample.sky, sample.glow)] for at in range(64)]
        colours = [[0, {"r": r, "g": g, "b": b, "a": 1}] for r, g, b in shades]
        files[f"themes/{guid(sample.name)}"] = {"thid": guid(sample.name), "name": sample.name, "mtx": colours}
    corners = [[0, {"x": x, "y": y}] for x, y in [(0, 0.5), (-0.5, -0.5), (0.5, -0.5)]]
    files[f"shapes/{guid('dart')}"] = {"shid": guid("dart"), "shname": "Dart", "vts": corners, "idxs": [0, 1, 2]}
    darts = [[1, {"id": at, "pid": -3, "name": f"dart {at}", "sp": [1, 120], "shid": guid("dart")}] for at in range(1, 7)]
    pack = f"collections/{guid('pack')}"
    root = [0, {"id": -3, "name": "Dart ring", "sp": [1, 120]}]
    files[f"{pack}/prefabs/{guid('ring')}"] = {"pfid": guid("ring"), "root": root, "objs": darts, "idctr": 7}
    files[f"{pack}/collection"] = {"collection_id": guid("pack"), "name": [0, {"v": "Starter patterns"}]}
    for name, members in files.items():
        path = ROOT / "resources" / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        generation = 2 if name.endswith("/collection") else 1
        path.write_text(json.dumps({**wrapped(members), "g": generation}, separators=(",", ":")))


def main(program: str) -> None:
    shutil.rmtree(ROOT, ignore_errors=True)
    for sample in SAMPLES:
        make(program, sample)
    plain()
    tile_map()
    battle_map()
    project()
    mods()
    libraries()
    damage(program)


if __name__ == "__main__":
    main(sys.argv[1])
