"""The ways in which a table's text may be saved, and other files that come with exports."""

import csv
import gzip
import io
import re
import struct
import unicodedata
import zipfile
import zlib

import openpyxl
from PIL import Image


def rows_of(content):
    return [line.split("\t") for line in content.splitlines()]


def delimited(content, separator, **options):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **options).writerows(rows_of(content))
    return out.getvalue()


def with_header(content, change):
    lines = content.splitlines()
    place = max(range(len(lines)), key=lambda number: (lines[number].count("\t"), -number))
    lines[place] = change(lines[place])
    return "\n".join(lines)


def decimal_commas(content):
    return re.sub(r"(?<![\d:.])(\d+)\.(\d+)(?=\s)", r"\1,\2", content)


def workbook(content):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet()
    for row in rows_of(content):
        sheet.append([float(c) if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", c) else c for c in row])
    book.save(out)
    return out.getvalue()


ANY_FILE = {
    "as written": str.encode,
    "CRLF": lambda t: t.replace("\n", "\r\n").encode(),
    "CR": lambda t: t.replace("\n", "\r").encode(),
    "BOM": lambda t: t.encode("utf-8-sig"),
    "UTF-16": lambda t: t.encode("utf-16"),
    "UTF-16 BE": lambda t: ("\ufeff" + t).encode("utf-16-be"),
    "Windows-1252": lambda t: t.replace("μ", "µ").encode("cp1252"),
    "decomposed accents": lambda t: unicodedata.normalize("NFD", t).encode(),
    "gzip": lambda t: gzip.compress(t.encode("utf-8-sig")),
    "empty rows": lambda t: t.replace("\n", "\n\n  \n").encode(),
    "no last line end": lambda t: t.rstrip("\n").encode(),
}
TABLES = {
    "commas": lambda t: delimited(t, ",").encode(),
    "semicolons and decimal commas": lambda t: delimited(decimal_commas(t), ";").encode(),
    "tabs and decimal commas": lambda t: decimal_commas(t).encode(),
    "quoted decimal commas": lambda t: delimited(decimal_commas(t), ",").encode(),
    "all quoted": lambda t: delimited(t, ",", quoting=csv.QUOTE_ALL).encode(),
    "spaces after separators": lambda t: t.replace("\t", ", ").encode(),
    "capitals": lambda t: with_header(t, str.upper).encode(),
    "small letters": lambda t: with_header(t, str.lower).encode(),
    "title": lambda t: f"Study of 2024, second wave\t\t\n\n{t}".encode(),
    "bare separators below": lambda t: (t + "\t\t\t\n\t\t\t\n").encode(),
    "trailing separators": lambda t: t.replace("\n", "\t\t\n").encode(),
    "workbook": workbook,
}


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=6) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def png(width=4, height=3):
    Image.new("L", (4, 3)).save(out := io.BytesIO(), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + out.getvalue()[24:29]
    return (
        out.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + out.getvalue()[33:]
    )
