"""Compressed files and archives."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import numpy as np
import pyarrow
import pytest

TABLE = b"x,y,label\n1,1,cat\n2,1,cat\n1,2,cat\n8,9,dog\n9,8,dog\n"


def zstd(content):
    return pyarrow.compress(content, "zstd", asbytes=True)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files, form=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w", format=form) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            entry.type = tarfile.DIRTYPE if name.endswith("/") else tarfile.REGTYPE
            archive.addfile(entry, io.BytesIO(content))
    return out.getvalue()


def tarred_as_v7(files):
    archive = bytearray(tarred(files, tarfile.USTAR_FORMAT))
    archive[257:512] = bytes(255)
    archive[148:156] = b" " * 8
    archive[148:156] = b"%06o\0 " % sum(archive[:512])
    return bytes(archive)


def as_on_macos(content):
    return {"été/": b"", "__MACOSX/été/._é.csv": b"\0\5", "été/é.csv": content, ".DS_Store": b"\0"}


COMPRESSORS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstd}
PACKERS = COMPRESSORS | {
    "bzip2 -1": lambda content: bz2.compress(content, 1),
    "padded gzip": lambda content: gzip.compress(content) + bytes(70_000),
    "padded bzip2": lambda content: bz2.compress(content) + bytes(70_000),
    "gzip twice": lambda content: gzip.compress(gzip.compress(content)),
    "zip": lambda content: zipped({"a.csv": content}),
    "stored zip": lambda content: zipped({"a.csv": content}, zipfile.ZIP_STORED),
    "zip of macOS": lambda content: zipped(as_on_macos(content)),
    "gzip in zip": lambda content: zipped({"a.csv.gz": gzip.compress(content)}),
    "zip in xz": lambda content: lzma.compress(zipped({"a.csv": content})),
    "tar": lambda content: tarred({"a.csv": content}, tarfile.GNU_FORMAT),
    "tar of Unix V7": lambda content: tarred_as_v7({"a.csv": content}),
    "tar.gz of macOS": lambda content: gzip.compress(tarred(as_on_macos(content))),
    "tar.zst": lambda content: zstd(tarred({"a.csv": content})),
}


def put(kith, content):
    (kith.folder / "packed").write_bytes(content)
    return "packed"


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_what_is_packed_reads_as_if_it_were_not(kith, pack):
    (kith.folder / "plain").write_bytes(TABLE)
    expected = kith.rows("search", "plain", "plain", "-k", 2)
    assert len(expected) == 11
    packed = put(kith, pack(TABLE))
    assert kith.rows("search", packed, packed, "-k", 2) == expected
    assert kith.rows("search", "plain", "-", "-k", 2, input=pack(TABLE)) == expected
    kith.run("fit", "plain", "-k", 1, "-o", "m.kith")
    model = put(kith, pack((kith.folder / "m.kith").read_bytes()))
    assert kith.rows("predict", model, "plain")[-1] == ["dog"]


@pytest.mark.parametrize("compress", COMPRESSORS.values(), ids=COMPRESSORS)
def test_members_join_up_and_nothing_else_may_follow(kith, compress):
    rows = b"".join(b"%d,%d,a\n" % (i, i * i % 1009) for i in range(30_000))
    assert kith.json("info", put(kith, compress(TABLE) + compress(rows)))["n_rows"] == 30_005
    assert "damaged" in kith.error("info", put(kith, compress(TABLE) + b"3,3,cat\n" * 3))
    assert "truncated" in kith.error("info", put(kith, compress(rows)[:-20]))
    assert "is empty" in kith.error("info", put(kith, compress(b"")))


def test_an_npz_of_one_array_is_read(kith):
    np.savez_compressed(kith.folder / "rows.npz", np.arange(12.0).reshape(4, 3))
    about = kith.json("info", "rows.npz")
    assert (about["format"], about["n_rows"], about["n_columns"]) == ("NPY", 4, 3)


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("first", [TABLE, b'Read me, "please\n'])
def test_an_archive_of_several_files_names_them(kith, pack, first):
    message = kith.error("info", put(kith, pack({"first": first, "test.csv": TABLE})))
    assert "several files ('first', 'test.csv')" in message


def test_wrappings_are_limited(kith):
    content = TABLE
    for _ in range(5):
        content = bz2.compress(content)
    assert "packed over 4 times" in kith.error("info", put(kith, content))


def zip_bomb(block):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("a", "w") as file:
        for _ in range(80):
            file.write(block)
    return out.getvalue()


BOMBS = {name: lambda block, pack=pack: pack(block) * 4096 for name, pack in COMPRESSORS.items()}
BOMBS["zip"] = zip_bomb
BOMBS["gzip in bzip2"] = lambda block: bz2.compress(gzip.compress(block, 1) * 64) * 64


@pytest.mark.parametrize("bomb", BOMBS.values(), ids=BOMBS)
def test_a_file_that_expands_past_the_limit_is_refused_under_a_memory_cap(kith, cap, bomb):
    packed = put(kith, bomb(b"7,2,5,4\n" * (1 << 17)))
    message = kith.error("info", packed, "--threads", 2, **cap(160))
    assert "over 64 MiB and over 200 times its size" in message


def test_a_large_file_that_expands_less_is_read(kith):
    rows = np.zeros((70_000, 1000), np.uint8)
    rows[:, :8] = np.random.default_rng(0).integers(0, 256, (70_000, 8))
    np.save(out := io.BytesIO(), rows)
    assert kith.json("info", put(kith, zstd(out.getvalue())))["n_rows"] == 70_000
