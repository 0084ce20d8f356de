import codecs
import os

import pytest

from support.command import write
from support.files import read, results
from support.model import Reply, call

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def pdf(*pages):
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects.append("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
    for at, text in enumerate(pages):
        stream = f"BT /F 12 Tf ({text}) Tj ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents {5 + 2 * at} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    return f"{body}{table}trailer\n<</Root 1 0 R/Size {len(objects) + 1}>>\nstartxref\n{len(body)}\n%%EOF\n"


def test_a_range_is_numbered_and_says_how_to_go_on(infer, model, workspace):
    write(workspace / "a.txt", "a\nb\nc\nd\n")
    steps = read("a.txt", offset=2, limit=2), call("read", file_path="a.txt", offset="4"), read("a.txt", offset=9)
    middle, end, beyond = results(infer, model, *steps)
    assert middle == "2\tb\n3\tc\n[More follows line 3. To go on, read with offset 4.]"
    assert end == "4\td"
    assert "ends before offset 9" in beyond


def test_text_reads_the_same_however_it_was_saved(infer, model, workspace):
    text = "café €\r\nx\r\n"
    saved = [text.encode(codec) for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")]
    saved += [codecs.BOM_UTF16_BE + text.encode("utf-16-be"), "café €\rx".encode()]
    for number, data in enumerate(saved):
        write(workspace / str(number), data)
    reads = Reply(calls=[("read", {"path": str(number)}) for number in range(len(saved))])
    assert results(infer, model, reads) == ["1\tcafé €\n2\tx"] * len(saved)


def test_a_huge_file_and_a_huge_line_give_short_results(infer, model, workspace):
    os.truncate(write(workspace / "huge.log", ("x" * 99 + "\n") * 1000), 2 << 30)
    write(workspace / "line.js", "y" * (50 << 20) + "\nnext\n")
    huge, line = results(infer, model, read("huge.log"), read("line.js"))
    assert len(huge) < 41_000
    assert "read with offset" in huge
    assert line == f"1\t{'y' * 2000} [The line goes on.]\n2\tnext"


def test_a_cut_line_never_shows_half_a_secret(infer, model, workspace):
    write(workspace / ".env", "API_KEY=q8Zr4Lm2Xv9Tb7Nc5Kd3\n")
    write(workspace / "a.js", " " * 1990 + "q8Zr4Lm2Xv9Tb7Nc5Kd3")
    assert "q8Zr" not in results(infer, model, read("a.js"))[0]


def test_a_folder_is_listed(infer, model, workspace):
    write(workspace / "src/a.py", "")
    write(workspace / "b.txt", "")
    assert results(infer, model, read("."), read("b.txt")) == ["b.txt\nsrc/", "[b.txt is empty.]"]


@pytest.mark.parametrize(("name", "content", "is_image"), [("x.png", "<html>", False), ("x.txt", PNG, True)])
def test_an_image_is_known_by_its_content(infer, model, workspace, name, content, is_image):
    write(workspace / name, content)
    results(infer, model, read(name))
    assert (b"data:image/png" in model.requests[-1].raw) == is_image


def test_a_pdf_is_read_by_page(infer, model, workspace):
    write(workspace / "a.pdf", pdf("one", "two", "three"))
    write(workspace / "b.pdf", "%PDF-1.4\nbroken")
    page, broken = results(infer, model, read("a.pdf", offset=2, limit=1), read("b.pdf"))
    assert page == "[Page 2 of 3]\ntwo\n[More follows page 2. To go on, read with offset 3.]"
    assert "damaged" in broken


def test_what_is_not_text_is_refused_without_waiting(infer, model, workspace):
    os.mkfifo(workspace / "pipe")
    write(workspace / "a.bin", b"\x7fELF\0\0")
    pipe, binary = results(infer, model, read("pipe"), read("a.bin"))
    assert "not a regular file" in pipe
    assert "is binary" in binary


def test_a_missing_file_suggests_near_names(infer, model, workspace):
    write(workspace / "src/parser.py", "")
    assert results(infer, model, read("parsr.py")) == ["parsr.py does not exist. Did you mean src/parser.py?"]


def test_credentials_stay_closed_behind_a_link(infer, model, workspace, home):
    (workspace / "notes").symlink_to(write(home / ".ssh/id_rsa", "private"))
    assert "closed" in results(infer, model, read("notes"))[0]
