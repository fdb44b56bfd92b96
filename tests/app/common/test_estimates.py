from crowdsift.app.views.common.filters import about_percent


def test_an_estimate_near_certainty_reads_as_a_sentence():
    assert [about_percent(share) for share in (0.87, 0.996)] == ["about 87%", "over 99%"]
