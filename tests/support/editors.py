"""The ways in which editors save the same text."""

SAVED_AS = {
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}
