import random
import re

import pytest

from tecpatl import Design, InputError
from tecpatl.tasks.linking import link

HEADING = Design.of({"a.v": ""}).text.partition("\n")[0]


def linked(files):
    return link(Design.of(files).text)


def words(files):
    return re.findall(r"\bword_\w+", linked(files).text)


def test_the_text_of_any_files_gives_the_same_files():
    draw = random.Random(0)
    pieces = [HEADING, "/", "\n", "\n", '"', "\\", "a.v", " ", "é", "\f", "\u2028", "\x7f"]

    def text():
        return "".join(draw.choices(pieces, k=draw.randrange(8)))

    for _ in range(1000):
        design = Design.of([(text(), text()) for _ in range(draw.randint(1, 3))])
        assert Design.of(design.text) == design
        assert len([*design.places()]) == design.text.count("\n")


def test_any_other_text_is_one_file_and_stays_as_it_is():
    for text in ("", "// File: a.v\nmodule a; endmodule", f"\n{HEADING}\n"):
        assert Design.of(text).files == ((None, text),)
        assert Design.of(text).text == link(text).text == text


def test_files_and_their_folder_give_one_design(tmp_path):
    names = ["rtl/top.sv", "inc/a.svh", "notes.md", ".git/old.v", "rtl/._top.sv"]
    for name in names:
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(b"\xef\xbb\xbfa\r\nb")
    design = Design.of({"inc/a.svh": "a\nb\n", "rtl/top.sv": "a\nb\n"})
    assert Design.read(tmp_path) == design
    assert Design.read(tmp_path / names[0], tmp_path / "inc", tmp_path / names[0]) == design
    assert Design.read(tmp_path / names[0]) == Design.of("a\nb")


def test_a_folder_needs_sources_of_its_own(tmp_path):
    (folder := tmp_path / "design").mkdir()
    with pytest.raises(InputError, match="holds no file that ends in"):
        Design.read(folder)
    (tmp_path / "other.v").touch()
    (folder / "top.v").symlink_to(tmp_path / "other.v")
    with pytest.raises(InputError, match=r"top\.v is not a plain file within"):
        Design.read(folder)


def test_a_file_follows_the_packages_macros_and_types_that_it_uses():
    files = {
        "a.sv": "module a; import b::*; loose_t word_a; endmodule",
        "b.sv": "package b; c::t word_b; endpackage",
        "c.sv": "package c; logic [`N:0] word_c; endpackage",
        "d.sv": "typedef logic loose_t; module word_d; endmodule",
        "e.vh": "`define N word_e",
        "unused.svh": "assign word_f = 1;",
    }
    assert words(files) == ["word_e", "word_c", "word_b", "word_d", "word_a"]


def test_a_header_is_read_once_outside_modules_and_each_time_inside():
    outside, inside = (
        '`include "h.svh"\nmodule m; endmodule',
        'module m; `include "h.svh" endmodule',
    )
    assert words({"a.sv": outside, "b.sv": outside, "h.svh": "word_h"}) == ["word_h"]
    assert words({"a.sv": inside, "b.sv": inside, "h.svh": "word_h"}) == ["word_h"] * 2
    maybe = f"`ifdef X\n{outside}\n`endif"
    assert words({"a.sv": maybe, "b.sv": outside, "h.svh": "word_h"}) == ["word_h"] * 2


def test_guarded_headers_may_all_include_each_other():
    every = "".join(f'`include "h{n}.svh"\n' for n in range(20))
    files = {f"h{n}.svh": f"`ifndef H{n}\n`define H{n}\n{every}word_{n}\n`endif" for n in range(20)}
    assert len(words(files | {"top.sv": every})) == 20
    assert not linked(files | {"top.sv": every}).not_included


def test_an_include_is_sought_beside_its_file_first_and_never_guessed():
    files = {"a/h.svh": "word_a", "b/h.svh": "word_b"}
    assert words(files | {"b/top.sv": '`include "h.svh"'}) == ["word_b"]
    assert linked(files | {"top.sv": '\n`include "h.svh"'}).not_included == {
        2: "`include could mean a/h.svh or b/h.svh: give more of its path"
    }


def test_every_linked_word_maps_back_to_its_file_line_and_column():
    draw, names = random.Random(1), ["a.sv", "b.sv", "c.svh", "d.svh"]
    pieces = ["\n", "\n", "module", "endmodule", "// ", *(f'`include "{n}"' for n in names)]
    for _ in range(300):
        design = Design.of(
            (name, " ".join(f"{draw.choice(pieces)} word_{name[0]}{n}" for n in range(6)))
            for name in names
        )
        joined = link(design.text)
        for number, line in enumerate(joined.text.split("\n"), 1):
            for word in re.finditer(r"word_\w+", line):
                file, own = joined.place(number)
                assert design.source_of(file).split("\n")[own - 1].find(word[0]) == word.start()
