import pytest

from memory.bundles.paths import FileNames


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("/home/ann/notes/a.md", "a.md"),
        ("/home/ann/app#commits", "app#commits"),
        ("~/notes/a", "a"),
        ("../notes/a", "a"),
        ("notes/2024/a.md", "a.md"),
        (r"C:\Users\Ann\a b.docx", "a b.docx"),
        ("c:/Users/Ann/a.docx", "a.docx"),
        (r"\\server\share\a.docx", "a.docx"),
        ("file:///C:/Users/Ann/a%20b.pdf", "a b.pdf"),
        ("git:/srv/app", "app"),
    ],
)
def test_a_path_becomes_its_file_name(source, name):
    names = FileNames([source])
    assert names.of(source) == name
    assert FileNames([name]).of(name) == name


@pytest.mark.parametrize(
    "source",
    ["https://example.com/a/b.md", "s3://b/a.md", "example.com/a.html", "slack/general", "a.md"],
)
def test_a_url_or_a_label_stays(source):
    assert FileNames([source]).of(source) == source


def test_names_that_collide_are_numbered():
    sources = ["/a/n.md", "/b/n.md", "n.md", "n (3).md"]
    assert [FileNames(sources).of(each) for each in sources] == [
        "n (2).md",
        "n (4).md",
        *sources[2:],
    ]


def test_the_folder_is_taken_out_of_other_fields_and_the_rest_is_left():
    path = "/home/ann/notes/work/a.md"
    metadata = {
        "vault": "/home/ann/notes",
        "relative": "work/a.md",
        "links": ["/home/ann/notes/b.md"],
        "endpoint": "/api/users",
        "ratio": "1/2",
    }
    fields = {"source": path, "title": f"From {path}", "external_id": f"{path}#3"}

    assert FileNames([path]).hide(fields | {"metadata": metadata}) == {
        "source": "a.md",
        "title": "From a.md",
        "external_id": "a.md#3",
        "metadata": metadata | {"vault": ".", "relative": "a.md", "links": ["b.md"]},
    }
