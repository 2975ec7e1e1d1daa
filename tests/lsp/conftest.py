import pytest

from lsp.editing import MODERN, NO_MODEL, Editor


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("BIGOLENS_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("BIGOLENS_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "my project é").mkdir()
    return path


@pytest.fixture
def start(tmp_path, folder):
    """Starts servers. Each must leave cleanly, with no internal error in its log."""
    editors = []

    def started(capabilities=MODERN, options=NO_MODEL, folders=None, replies=(), **popen):
        editors.append(editor := Editor(folder, tmp_path / f"server{len(editors)}.log", **popen))
        editor.replies.update(replies)
        editor.server = editor.initialize([folder] if folders is None else folders, capabilities, options)
        return editor

    yield started
    for editor in editors:
        was_running = editor.process.poll() is None
        assert editor.close() == 0 or not was_running
        assert "Traceback" not in editor.log.read_text()


@pytest.fixture
def editor(start):
    return start()
