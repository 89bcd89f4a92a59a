"""Text that can be printed anywhere: Windows redirects output in an encoding with no Greek."""

import sys

SPELLED = {"χ": "chi", "∞": "inf", "−": "-", "±": "+/-", "²": "^2"}


def printable(text: str) -> str:
    """With the signs that standard output lacks spelled out."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    lacking = {
        ord(sign): word for sign, word in SPELLED.items() if not sign.encode(encoding, "ignore")
    }
    return text.translate(lacking).encode(encoding, "backslashreplace").decode(encoding)
