import pytest

from tecpatl.errors import InputError
from tecpatl.models.registry import check_model, open_model


def play(folder, calls):
    with open_model(f"scripted:{folder}") as model:
        return [model.complete([], seed=None) for _ in range(calls)]


def test_files_play_in_name_order_and_the_last_repeats(tmp_path):
    for name in ["2.truncated.md", "3.v", "1.md", ".DS_Store"]:
        (tmp_path / name).write_text(name[0])
    (tmp_path / "0-folder").mkdir()
    played = [(reply.text, reply.truncated) for reply in play(tmp_path, 4)]
    assert played == [("1", False), ("2", True), ("3", False), ("3", False)]


def test_it_is_marked_and_named_without_its_path(tmp_path):
    (tmp_path / "1.md").touch()
    with open_model(f"scripted:{tmp_path}/") as model:
        assert (model.name, model.scripted) == (f"scripted:{tmp_path.name}", True)


def test_a_file_saved_on_windows_plays_the_same(tmp_path):
    (tmp_path / "1.md").write_bytes(b"\xef\xbb\xbfmodule a;\r\nendmodule\r\n")
    assert play(tmp_path, 1)[0].text == "module a;\nendmodule\n"


def test_a_folder_that_cannot_be_played_is_named(tmp_path):
    with pytest.raises(InputError, match="has no files"):
        check_model(f"scripted:{tmp_path}")
    (tmp_path / "1.md").write_text("module a;", "utf-16")
    with pytest.raises(InputError, match=r"1\.md: line 1 is not UTF-8"):
        check_model(f"scripted:{tmp_path}")
