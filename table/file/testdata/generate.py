"""Write the binary fixtures with SciPy, pyarrow and openpyxl. Run it in this folder."""

from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from scipy.io import savemat


def write_mat() -> None:
    variables = {
        "x": np.array([[1.5, np.nan, 3e-8], [4, 5, -6]]),
        "label": np.array([1, 2, 1], dtype=np.uint8),
        "small": np.array([[-1], [2], [-3]], dtype=np.int16),
        "half": np.array([0.5, 1.5, 2.5], dtype=np.float32),
        "title": "text",
        "z": np.array([1j, 2j, 3j]),
        "cube": np.zeros((3, 2, 2)),
        "record": {"a": 1},
    }
    savemat("plain.mat", variables)
    savemat("compressed.mat", variables, do_compression=True)


def write_parquet() -> None:
    moment = datetime.fromisoformat("2019-03-04 05:06:07.5")
    columns = {
        "x": pa.array([1.5, None, 3e-8]),
        "n": pa.array([-1, 2, None], pa.int32()),
        "u": pa.array([4_000_000_000, 0, 1], pa.uint32()),
        "id": pa.array([110101199001011234, 110101199001011235, 1]),
        "ok": pa.array([True, False, None]),
        "岩性": pa.array(["砂岩", "0050", None]).dictionary_encode(),
        "day": pa.array([date(2019, 1, 31), None, date(1969, 12, 31)]),
        "at": pa.array([moment, None, None], pa.timestamp("ns")),
        "price": pa.array([Decimal("1.10"), Decimal("-0.05"), None], pa.decimal128(9, 2)),
        "half": pa.array([0.5, 1, -2], pa.float32()),
        "list": pa.array([[1], [], None]),
    }
    pq.write_table(pa.table(columns), "types.parquet", row_group_size=2)
    pq.write_table(
        pa.table({"at": columns["at"]}), "spark.parquet", use_deprecated_int96_timestamps=True
    )


def write_workbook(name: str, from_1904: bool) -> None:
    book = openpyxl.Workbook()
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    book.worksheets[0]["A1"] = "A cover sheet"
    sheet = book.create_sheet("数据")
    sheet["A1"] = "Survey of 2019"
    sheet.append([])
    sheet.append([None, "sample", "day ", "rock", "x", "last"])
    sheet.append([None, "0050", date(2019, 3, 4), "None", 0.12345, 1])
    sheet.append([])
    sheet.append([None, 7, datetime.fromisoformat("2019-03-05 12:30"), "1/2", 3e-8])
    sheet["E4"].number_format = '0.0 "days"'
    sheet["C4"].number_format = 'yyyy"年"m"月"d"日"'
    other = book.create_sheet("other")
    for row in (["a", "b"], [1, 2], ["<0.01", 3]):
        other.append(row)
    book.save(name)


write_mat()
write_parquet()
write_workbook("book.xlsx", from_1904=False)
write_workbook("book1904.xlsx", from_1904=True)
