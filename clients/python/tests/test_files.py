from datetime import datetime, timezone
from decimal import Decimal

import pytest

from tidegate import TidegateError, watermarks
from tidegate.pipeline_files import Pipeline, read_pipelines

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16"]
PIPELINES = """\
name: 2026
store: warehouse
<<: { owner: données, tier: 0 }
tags: [no, 1.10]
---
name: only_observed
---
"""


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_pipeline_files_are_read_as_people_save_them(tmp_path, encoding):
    (tmp_path / "..data").mkdir()
    for name in ("sales.YAML", "..data/sales.YAML"):
        (tmp_path / name).write_text(PIPELINES, encoding, newline="\r\n")
    assert read_pipelines(tmp_path) == [Pipeline("2026", None, "données", "0", ("no", "1.10"))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: [", r"(?s)sales.yml as YAML.*line 1"),
        ("- a list", "sales.yml is not a pipeline file"),
        ("name: a\nstore: b\ntags: sales", "sales.yml is not a pipeline file"),
        (PIPELINES + PIPELINES, "`2026` is defined in"),
        ("", "holds no pipeline"),
    ],
)
def test_a_bad_pipeline_file_is_named(tmp_path, text, message):
    (tmp_path / "sales.yml").write_text(text, "utf-8")
    with pytest.raises(TidegateError, match=message):
        read_pipelines(tmp_path)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("text", ["AT=0.10\r\n\r\nmark=a=b\r\n", ' {"at": 0.10, "mark": "a=b"}'])
def test_a_commands_proposal_is_read_in_either_form(text, encoding):
    proposal = watermarks.parse_file(text.encode(encoding), ["at", "mark"])
    assert {name: watermarks.encode(name, value) for name, value in proposal.items()} == {
        "at": "0.10",
        "mark": "a=b",
    }


@pytest.mark.parametrize("content", [b"INSERT 0 5", b"{", b"at=\xff"])
def test_a_damaged_proposal_is_refused(content):
    with pytest.raises(TidegateError, match="TIDEGATE_WATERMARKS_FILE"):
        watermarks.parse_file(content, ["at"])


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (1e21, "1000000000000000000000"),
        (Decimal("1E+3"), "1000"),
        (datetime(2026, 3, 27, 6, 0, 0, 12, timezone.utc), "2026-03-27T06:00:00.000012+00:00"),
        ("", None),
    ],
)
def test_a_watermark_loses_no_digit(value, text):
    assert watermarks.encode("at", value) == text


@pytest.mark.parametrize("value", [True, float("nan"), (3,)])
def test_what_is_no_watermark_is_refused(value):
    with pytest.raises(TidegateError, match="Watermark `at`"):
        watermarks.encode("at", value)
