import pytest

from benchmarks.charts import CHARTS, DOCS, read_table


def test_a_table_gives_its_numbers_alone():
    text = "Words.\n\n| Size | A | B |\n|---|--:|--:|\n| `big` | 1,200.5 | not run |\n"

    assert read_table(text, "Size") == {"big": {"A": 1200.5}}


@pytest.mark.parametrize("chart", CHARTS, ids=lambda chart: chart.name)
def test_each_chart_finds_its_columns_in_the_manual(chart):
    table = read_table((DOCS / "benchmarks.md").read_text(), chart.corner)

    assert set(chart.columns) <= next(iter(table.values())).keys()
