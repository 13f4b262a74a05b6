"""Writes percentages.xls, whose scores have a built-in and a custom format. Needs xlwt."""

from pathlib import Path

import xlwt

book = xlwt.Workbook()
book.add_sheet("notes").write(0, 0, 0.5, xlwt.easyxf(num_format_str="0%"))
sheet = book.add_sheet("data")
styles = [xlwt.easyxf(num_format_str=it) for it in ("0%", "0.000 %", '0.0"%"')]
for row, cells in enumerate([("a", "b", "x"), (0.45, 0.12345, 0.5), (0.05, 0.5, 0.25)]):
    for column, cell in enumerate(cells):
        sheet.write(row, column, cell, styles[column])
book.save(Path(__file__).with_name("percentages.xls"))
