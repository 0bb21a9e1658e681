"""Unicode's NFKC_Casefold, by which the library compares names. The extension calls this."""

import re
from unicodedata import normalize

# Default_Ignorable_Code_Point, a property that unicodedata lacks.
_IGNORABLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)


def fold(text: str) -> str:
    # A decomposition can bring new capitals, as that of the sign for megahertz does.
    decomposed = (normalize("NFKD", each.casefold()).casefold() for each in text)
    return normalize("NFKC", _IGNORABLE.sub("", "".join(decomposed)))
