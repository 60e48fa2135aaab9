import gzip

SCRIPT = "/static/annotation/rating/page.js"


def test_a_script_is_compressed_for_browsers_that_accept_it_and_can_be_revalidated(client, db):
    plain = b"".join(client.get(SCRIPT))
    accepting = {"Accept-Encoding": "gzip, br"}
    compressed = client.get(SCRIPT, headers=accepting)
    assert gzip.decompress(compressed.content) == plain
    assert int(compressed["Content-Length"]) == len(compressed.content) < len(plain) / 2
    assert (compressed["Content-Encoding"], compressed["Vary"]) == ("gzip", "Accept-Encoding")
    assert client.get(SCRIPT, headers={**accepting, "If-None-Match": compressed["ETag"]}).status_code == 304
    assert b"".join(client.get(SCRIPT, headers={**accepting, "Range": "bytes=0-9"})) == plain[:10]
