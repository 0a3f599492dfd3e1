"""XLSX, measured before it is opened: a small file can describe an enormous sheet."""

import io
import re
import zipfile
from typing import Any
from xml.etree import ElementTree

from thinslice.labels.grid import Grid, check_size
from thinslice.labels.header import SURE, Recogniser, find_header
from thinslice.labels.problems import LabelError, quote, too_large, unreadable

OTHER_FORMAT = "it is not an XLSX workbook, or it has a password. Save it as plain XLSX or CSV."


def read_workbook(data: bytes, max_bytes: int, recognise: Recogniser) -> Grid | None:
    """The one visible sheet that holds labels."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    grids = {}
    try:
        workbook = CalamineWorkbook.from_filelike(_repack(data, max_bytes))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                lines = _lines(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
                if grid := find_header((list(map(_text, line)) for line in lines), recognise):
                    grids[sheet.name] = grid
    except LabelError:
        raise
    except Exception as error:  # the zip, XML and workbook readers each have several of their own
        raise unreadable(f"the workbook is damaged ({error}). Save it again.") from error
    least = min(SURE, max((grid.recognised for grid in grids.values()), default=0))
    grids = {name: grid for name, grid in grids.items() if grid.recognised >= least}
    if len(grids) > 1 and least:
        raise unreadable(
            f"the sheets {' and '.join(map(quote, grids))} each hold labels. Keep or show only one."
        )
    return next(iter(grids.values()), None)


def _lines(sheet: Any) -> list[list[Any]]:
    """A cell merged down several rows, such as one subject's, belongs to each of them."""
    lines = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    merged = sheet.merged_cell_ranges or []
    check_size(sum(min(abs(end[0] - start[0]), len(lines)) for start, end in merged))
    for (top, column), (bottom, _) in merged:
        for line in lines[top + 1 : bottom + 1]:
            line[column : column + 1] = lines[top][column : column + 1]
    return list(lines)


def _repack(data: bytes, max_bytes: int) -> io.BytesIO:
    """The same workbook, uncompressed, so that the reader sees only what was measured."""
    repacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(repacked, "w") as plain:
        if "xl/workbook.xml" not in packed.namelist():
            raise unreadable(OTHER_FORMAT)
        members = {m.filename: m for m in packed.infolist() if m.filename.endswith(("xml", "rels"))}
        if sum(member.file_size for member in members.values()) > max_bytes:
            raise too_large(f"it unpacks to more than {max_bytes:,} bytes")
        parts = {}
        for name, member in members.items():
            with packed.open(member) as stream:
                parts[name] = stream.read(member.file_size)
            plain.writestr(name, parts[name])
    _measure(list(parts.values()), max_bytes)
    repacked.seek(0)
    return repacked


def _measure(parts: list[bytes], max_bytes: int) -> None:
    """The reader fills the rectangle around a sheet's cells, and copies each shared string."""
    roots = [ElementTree.fromstring(p) for p in parts if re.search(rb"[<:](sheetData|sst)\b", p)]
    lengths = [len("".join(item.itertext())) for root in roots for item in root.iterfind("{*}si")]
    area = text = 0
    for root in roots:
        check_size(int(root.get("uniqueCount", 0)))
        row = height = width = 0
        for line in root.iterfind(".//{*}row"):
            row, column = int(line.get("r", row + 1)), 0
            for cell in line:
                column += 1
                if place := re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", "").upper()):
                    row, column = int(place[2]), _column_number(place[1])
                if len(cell):
                    height, width = max(height, row), max(width, column)
                if cell.get("t") == "s" and (index := cell.findtext("{*}v")):
                    text += lengths[int(index)]
        area += height * width
    check_size(area)
    if text > max_bytes:
        raise too_large(f"it unpacks to more than {max_bytes:,} bytes")


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[:8][::-1]))


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(getattr(cell, "value", cell))  # an error, such as #DIV/0!, has a value
