"""Text in a CSV file that a spreadsheet must neither run nor convert."""

import re

MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch?)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?)"
)
TIME = r"(\d+:\d+(:\d+)?([.,]\d+)?\s*([ap]m?)?|\d\d?\s+[ap]m?)"
DAY = r"(0?[1-9]|[12]\d|3[01])"  # or a month, since their order depends on the language
DATE = (
    rf"(({DAY}|\d\d|\d{{4}})[-/.]{DAY}[-/.]\d{{1,4}}|\d\d?[-/](\d\d?|\d{{4}})|\d{{4}}[-/]\d\d?"
    rf"|\d\d?[-/. ]*{MONTH}([-/., ]*\d{{1,4}})?|{MONTH}[-/. ]*\d{{1,4}}([-/., ]+\d{{2,4}})?)"
)
DIGITS = r"(\d+(,\d{2,}|\.\d{3})*([.,]\d*)?|[.,]\d+)"  # with either decimal mark, and groups
NUMBER = rf"\(?[$€£¥]?\s*{DIGITS}(e[+-]?\d+|\s+\d+/\d+)?\s*[%$€£¥]?\)?"
FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@\uff0d\uff0b\uff1d\uff20]")
CONVERTED = re.compile(rf"true|false|{NUMBER}|{TIME}|{DATE}([ t]{TIME})?", re.IGNORECASE)
# A spreadsheet reads these as numbers, but writes them back as they were.
PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,10}")


def _would_change(text: str) -> bool:
    """Apostrophes in front are ignored, so that a mark can be told from a text's own."""
    text = text.lstrip("'")
    if PLAIN_INTEGER.fullmatch(text):
        return False
    return bool(FORMULA.match(text) or CONVERTED.fullmatch(text.strip()))


def as_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run, or turn into a number or a date."""
    return f"'{text}" if _would_change(text) else text


def from_text(cell: str) -> str:
    """Undo `as_text`. Any other cell is given back as it is."""
    return cell.removeprefix("'") if _would_change(cell) else cell
