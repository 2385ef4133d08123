"""Which pictures a choice of segments has, and their files."""

from pathlib import Path

from rulecut.core.compute.threads import spread
from rulecut.core.files import write_bytes
from rulecut.present.pictures.cards import cards_picture
from rulecut.present.pictures.drawing import Drawing
from rulecut.present.pictures.profile import profile_picture
from rulecut.present.pictures.tree import tree_picture
from rulecut.present.segmentation import Segmentation

PICTURES = _CARDS, _PROFILE, _TREE = "segments.png", "profile.png", "tree.png"


def pictures(shown: Segmentation) -> dict[str, Drawing]:
    """By the names of their files. A method without rules has no tree."""
    drawings = {_CARDS: cards_picture(shown), _PROFILE: profile_picture(shown)}
    return drawings | {_TREE: tree_picture(shown, shown.tree)} if shown.tree else drawings


def write_pictures(shown: Segmentation, out: Path) -> None:
    spread(lambda each: write_bytes(out / each[0], each[1].png()), pictures(shown).items())
