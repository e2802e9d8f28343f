"""Which format a file is in, by its first bytes and then its name, and what is inside a packed one."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from io import BytesIO, TextIOWrapper
from pathlib import Path, PurePosixPath
from typing import Any

import filetype
import pyarrow as pa

from validation_assets.records import limits
from validation_assets.records.errors import InputError, listed
from validation_assets.tables.read_options import ReadOptions

SUFFIXES = {
    "text": (".csv", ".tsv", ".txt"),
    "Parquet": (".parquet", ".pq", ".parq"),
    "Arrow": (".arrow", ".feather", ".ipc", ".arrows"),
    "an Excel workbook": (".xlsx", ".xlsm"),
    "an Excel 97 workbook": (".xls",),
    "an OpenDocument workbook": (".ods",),
    "JSON": (".jsonl", ".ndjson", ".json"),
    "Stata": (".dta",),
    "SAS": (".sas7bdat",),
    "SAS transport": (".xpt",),
    "ARFF": (".arff",),
}
"""By what messages call each format."""
TABLE_SUFFIXES = (
    *(suffix for suffixes in SUFFIXES.values() for suffix in suffixes),
    *(".gz", ".gzip", ".bz2", ".xz", ".zst", ".zip"),
)
_SIGNATURES = {
    "Parquet": rb"PAR1[\x00-\x1f]",
    "Arrow": rb"ARROW1\0|FEA1\0|\xff\xff\xff\xff",
    "Stata": rb"<stata_dta>",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "ARFF": rb"(?i)(\s*+%[^\n]*+\n)*+\s*@relation\s",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:',
}
_PACKINGS: dict[bytes, Callable[[BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
}
_NO_TABLES = {
    rb"\x80[\x02-\x05]": "a Python pickle, which may be a model, and is not opened since it can run code",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|table)[\s>]": "a web page",
    rb"(\xef\xbb\xbf)?\s*<\?xml ": "an XML document",
    rb"version https://git-lfs": "a Git LFS pointer, whose file `git lfs pull` fetches",
    rb"SQLite format 3\0": "a SQLite database, which a query in a .sql file reads with --database",
    rb"%PDF-": "a PDF document",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x89HDF": "an HDF5 file",
    rb"\$FL[23]@": "an SPSS file",
    rb"RD[AX][23]\n|X\n\0\0": "an R data file",
}
_CHUNK = 1 << 24


def unpacked(path: Path) -> tuple[bytes, str]:
    """The bytes of the table and the suffix of its name, from inside a compressed file if it is one."""
    limits.refuse_above(limits.FILE_BYTES, path.stat().st_size, "bytes")
    content = path.read_bytes()
    try:
        if content.startswith(b"PK\3\4"):
            return _from_zip(content, path.suffix.lower())
        for signature, opened in _PACKINGS.items():
            if re.match(signature, content):
                return _within_limit(opened(BytesIO(content))), Path(path.stem).suffix.lower()
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"is compressed, and cannot be unpacked: {error}") from error
    return content, path.suffix.lower()


def format_of(content: bytes, suffix: str) -> str:
    """A key of `SUFFIXES`. Refuses a file that is no table, and says what it is."""
    head = content[: 1 << 16]
    if head.startswith(b"PK\3\4") and (workbook := _workbook_in(zipfile.ZipFile(BytesIO(content)))):
        return workbook
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError("is a workbook with a password. Save it without one.")
        if any(name.encode("utf-16-le") in content for name in ("Workbook", "Book\0")):
            return "an Excel 97 workbook"
    if signed := [name for name, signature in _SIGNATURES.items() if re.match(signature, head)]:
        return signed[0]
    named = next((name for name, suffixes in SUFFIXES.items() if suffix in suffixes), "text")
    for signature, what in _NO_TABLES.items():
        if re.match(signature, head):
            raise _no_table(what)
    # Only bytes that no text holds are asked about: a header that begins with "BMI" is not a bitmap.
    if b"\0" in head and named != "Stata" and (kind := filetype.guess(head)):
        raise _no_table(f"a {kind.extension.upper()} file ({kind.mime})")
    return named


def decoded(content: bytes, options: ReadOptions) -> str:
    try:
        text = TextIOWrapper(BytesIO(content), options.encoding or "utf-8").read().removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(
            f"is not {options.encoding or 'UTF-8'} text ({error}). Name its encoding with --encoding: Excel "
            "on Windows saves CSV as cp1252 and Unicode text as utf-16."
        ) from error
    if "\0" in text:
        raise InputError("holds NUL bytes. If it is text, name its encoding, such as --encoding utf-16-le.")
    return text


def _no_table(what: str) -> InputError:
    return InputError(f"is {what}. It is not read as a table, as CSV, Parquet and Excel files are.")


def _workbook_in(archive: zipfile.ZipFile) -> str | None:
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        return "an Excel workbook"
    if "mimetype" in names and b"spreadsheet" in archive.read("mimetype"):
        return "an OpenDocument workbook"
    return None


def _from_zip(content: bytes, suffix: str) -> tuple[bytes, str]:
    archive = zipfile.ZipFile(BytesIO(content))
    files = [each for each in archive.infolist() if not each.is_dir() and "__MACOSX" not in each.filename]
    limits.refuse_above(limits.FILE_BYTES, sum(each.file_size for each in files), "unpacked bytes")
    if _workbook_in(archive):
        return content, suffix
    if len(files) == 1:
        return archive.read(files[0]), PurePosixPath(files[0].filename).suffix.lower()
    names = [each.filename for each in files]
    if "xl/workbook.bin" in names:
        raise InputError("is a binary Excel workbook. Save it as .xlsx.")
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise _no_table("a text document or a presentation")
    raise InputError(f"is a ZIP archive of {len(names)} files ({listed(names)}). Unpack the one to read.")


def _within_limit(stream: Any) -> bytes:
    content = BytesIO()
    with stream:
        while chunk := stream.read(_CHUNK):
            content.write(chunk)
            limits.refuse_above(limits.FILE_BYTES, content.tell(), "unpacked bytes")
    return content.getvalue()
