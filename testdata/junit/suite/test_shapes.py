def test_tiles():
    assert 64 % 16 == 0


def test_padding():
    assert 65 % 16 == 0
