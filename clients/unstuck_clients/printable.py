"""Keeps a stranger's text from steering a terminal. Hooks load this, so it imports nothing."""


def printable(text: object, keep: str = "\t") -> str:
    """Spells out whatever could move the cursor, turn text around, or not be written as UTF-8."""
    text = str(text)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in keep else ascii(char)[1:-1] for char in text)
