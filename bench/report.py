"""Measurements as Markdown tables and SVG charts, and their places in docs/performance.md."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path


@dataclass
class PeerTime:
    microseconds: float
    method: str
    different: float  # The share of its values that are not twincv's.


@dataclass
class Row:
    workload: str
    microseconds: float
    floor: float
    peers: dict[str, PeerTime]

    @property
    def lead(self) -> tuple[float, str]:
        """How many times as fast twincv is as the fastest peer, and which that is."""
        return min((t.microseconds / self.microseconds, name) for name, t in self.peers.items())


def time_text(microseconds: float) -> str:
    return f"{microseconds:.1f}" if microseconds < 200 else f"{microseconds:.0f}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is text, and the others are numbers."""
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (header, rule, *rows))


def workload_table(rows: Sequence[Row]) -> str:
    peers = list(dict.fromkeys(peer for row in rows for peer in row.peers))

    def peer_cell(time: PeerTime | None) -> str:
        if time is None:
            return ""
        share = "<1%" if 0 < time.different < 0.005 else f"{time.different:.0%}"
        return f"{time_text(time.microseconds)} ({share})"

    def cells(row: Row) -> list[str]:
        ours = (
            time_text(row.microseconds),
            time_text(row.floor),
            f"{row.microseconds / row.floor:.2f}",
        )
        lead = [f"{row.lead[0]:.2f}" if row.peers else ""] if peers else []
        return [f"`{row.workload}`", *ours, *lead, *(peer_cell(row.peers.get(p)) for p in peers)]

    header = ["Workload", "twincv", "Floor", "× floor", *(["Lead"] if peers else []), *peers]  # noqa: RUF001
    return table(header, map(cells, rows))


def chart(title: str, rows: Sequence[Row]) -> str:
    """A bar for each workload's lead. Those beyond the axis are cut off."""
    left, unit, longest, top, line = 150, 50, 5, 48, 17
    width, height = left + unit * longest + 130, top + line * len(rows) + 8

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'

    font = 'font-family="sans-serif" font-size="12"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {font}>',
        '<rect width="100%" height="100%" fill="white"/>',
        text(8, 18, title, 'font-weight="bold"'),
        text(8, 35, "Times as fast as the fastest other library. The line is level."),
    ]
    for index, row in enumerate(rows):
        (lead, peer), y = row.lead, top + line * index
        length = unit * min(lead, longest)
        parts += [
            text(left - 6, y + 11, row.workload, 'text-anchor="end"'),
            f'<rect x="{left}" y="{y}" width="{length:.0f}" height="13" fill="#3b78c2"/>',
            text(left + max(length, unit) + 6, y + 11, f"{lead:.1f} ({peer})"),
        ]
    parts.append(f'<path d="M{left + unit} {top - 3}V{height - 8}" stroke="black"/>')
    return "\n".join([*parts, "</svg>\n"])


def publish(docs: Path | None, section: str, text: str) -> None:
    """Prints the text, and puts it between the marks of that name on any page that has them."""
    print(f"\n## {section}\n\n{text}", flush=True)
    for page in docs.glob("*.md") if docs else ():
        marks = re.compile(f"(<!-- {section} -->\n).*?(<!-- end -->)", re.DOTALL)
        page.write_text(marks.sub(lambda found: found[1] + text + found[2], page.read_text()))
