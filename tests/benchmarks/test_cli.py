import json

import pytest
from typer.testing import CliRunner

from benchmarks.cli import app
from benchmarks.errors import BenchmarkError


def run(command, folder, *options):
    return CliRunner().invoke(app, [command, str(folder), *options], catch_exceptions=False).stdout


def test_quality_prints_json_for_the_chosen_suites(benchmark_folder):
    options = ["--systems", "bm25s", "--suites", "locomo,xquad-en", "--json"]
    scores = json.loads(run("quality", benchmark_folder, *options))["results"]["bm25s"]
    assert list(scores) == ["locomo", "xquad-en"]
    assert scores["locomo"]["categories"] == {"multi-hop": 100, "single-hop": 100}
    assert scores["locomo"]["mixed"]["paragraphs_loss"] == 0


def test_quality_prints_a_table_and_what_it_ran_with(benchmark_folder):
    printed = " ".join(run("quality", benchmark_folder, "--systems", "bm25s").split())
    assert "| xquad-de, top 1, 2 questions | 100.0 |" in printed
    assert "- bm25s: bm25s " in printed


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("quality", ["--suites", "squad"], "--suites takes locomo, beam"),
        ("quality", ["--data-dir", "."], "--data-dir belongs with --url"),
        ("quality", ["--url", "localhost"], "--url must look like"),
        ("speed", ["--systems", "bm25s"], "--systems takes fernery, mem0"),
        ("speed", ["--sizes", "600,0"], "--sizes takes positive numbers"),
    ],
)
def test_a_bad_option_is_named_before_anything_starts(benchmark_folder, command, options, message):
    with pytest.raises(BenchmarkError, match=message):
        run(command, benchmark_folder, *options)
