import re

from tests.support.wheelhouse import CHECKOUT

SYSTEMDS_OWN = ("status=", "Watchdog timeout")


def test_every_error_in_the_troubleshooting_tables_is_one_that_we_print():
    patterns = ("edge/**/*.py", "sensors/**/*.py", "templates/wording/*.toml", "scripts/install")
    source = "".join(file.read_text(encoding="utf-8") for pattern in patterns for file in CHECKOUT.glob(pattern))
    rows = re.findall(r"(?m)^\| (`.*?) \|", (CHECKOUT / "docs/troubleshooting.md").read_text(encoding="utf-8"))
    texts = [text for row in rows for text in re.findall("`(.*?)`", row) if not text.startswith(SYSTEMDS_OWN)]
    assert texts
    assert [text for text in texts if text not in source] == []
