"""Adds up JUnit reports into one line. A skipped test is never counted as passed."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def main(paths: list[str]) -> None:
    counts = Counter(
        outcome(case) for path in paths for case in ElementTree.parse(path).iter("testcase")
    )
    print(", ".join(f"{counts[name]} {name}" for name in ("passed", "failed", "skipped")))


if __name__ == "__main__":
    main(sys.argv[1:])
