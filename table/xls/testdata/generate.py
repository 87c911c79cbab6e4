"""Write workbooks with xlwt, and the cells that xlrd reads from them as JSON."""

import json
import random
from datetime import datetime
from pathlib import Path

import xlrd
import xlwt

DIRECTORY = Path(__file__).parent


def write_workbook(path: Path, from_1904: bool, row_count: int) -> None:
    """Cover each type of cell, and shared strings that span Continue records."""
    rng = random.Random(1)
    book = xlwt.Workbook()
    book.dates_1904 = from_1904
    hidden = book.add_sheet("hidden")
    hidden.visibility = 1
    for row in range(3):
        hidden.write(row, 0, "x")
        hidden.write(row, 1, xlwt.Formula("1+1"))
    sheet = book.add_sheet("数据")
    for column, name in enumerate(["well", "岩性", "day", "n", "cents", "x", "ok", "rich"]):
        sheet.write(1, 1 + column, name)
    date_style = xlwt.easyxf(num_format_str='yyyy"年"m"月"d"日"')
    number_style = xlwt.easyxf(num_format_str='0.0 "days"')
    sheet.write_merge(2, 1 + row_count, 1, 1, "F-12")
    for row in range(2, 2 + row_count):
        alphabet = "砂岩 é" if row % 2 else "shale é"
        sheet.write(row, 2, "r" + "".join(rng.choices(alphabet, k=rng.randrange(300))) + "k")
        sheet.write(row, 3, datetime.fromisoformat(f"2019-03-{1 + row % 28:02} 12:30"), date_style)
        sheet.write(row, 4, rng.randrange(-(2**31), 2**31) >> rng.randrange(32))
        sheet.write(row, 5, rng.randrange(-9000, 9000) / 100, number_style)
        sheet.write(row, 6, rng.gauss(0, 1) * 10 ** rng.randrange(-9, 9))
        if row % 5:
            sheet.write(row, 7, row % 2 == 0)
        else:
            sheet.row(row).set_cell_error(7, "#N/A!")
        sheet.write_rich_text(row, 8, ["a", (f"b{row}", xlwt.easyfont("bold on"))])
    book.save(path)


def read_cells(path: Path) -> list[list[str | float]]:
    """Return the rows of the visible sheet that are not empty, with dates in ISO 8601."""
    book = xlrd.open_workbook(path)

    def convert_cell(cell: xlrd.sheet.Cell) -> str | float:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        return cell.value if isinstance(cell.value, str) else float(cell.value)

    rows = list(book.sheet_by_name("数据").get_rows())[1:]
    return [[convert_cell(cell) for cell in row] for row in rows]


for name, is_from_1904, rows_written in (("long", False, 120), ("from1904", True, 4)):
    target = DIRECTORY / f"{name}.xls"
    write_workbook(target, is_from_1904, rows_written)
    text = json.dumps(read_cells(target), ensure_ascii=False)
    target.with_suffix(".json").write_text(text + "\n", encoding="utf-8")
