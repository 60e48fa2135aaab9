"""Reads a table of components that were worked out elsewhere, for `humdial score`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from challenge.common.names import fold
from challenge.common.problems import InputError, Report
from challenge.common.tables.headers import Vocabulary, without_note
from challenge.common.tables.reader import Row, Table, is_blank, parse_number, read_tables
from challenge.protocol import Protocol
from scoring.aggregators.base import Component, TeamComponents, load_aggregator
from scoring.aggregators.results import OVERALL, Results

MOST_TEAMS = 2000

HEADINGS = Vocabulary(
    {
        "team": ["team name", "system", "model", "name", "队伍", "队名", "队伍名称", "团队", "系统", "模型"],
        "language": ["lang", "语言", "语种"],
        "status": ["状态"],
    }
)
STATUSES = Vocabulary(
    {
        "ranked": ["参与排名", "排名"],
        "baseline": ["基线"],
        "late": ["迟交", "逾期"],
        "unranked": ["不参与排名", "不排名"],
        "eliminated": ["not shortlisted", "未入围"],
    }
)
SUMMARY_ROWS = Vocabulary(
    {"mean": ["average", "avg", "median", "total", "平均", "平均分", "平均值", "均值", "合计", "总计"]}
)
LANGUAGE_NAMES = {
    "zh": ["cn", "zh-cn", "zh-hans", "chinese", "中文", "汉语"],
    "en": ["en-us", "english", "英文", "英语"],
}


@dataclass(frozen=True)
class Place:
    """The column that holds a component. Its heading may also name a language."""

    index: int
    component: Component
    language: str | None


def score_table(protocol: Protocol, path: Path) -> Results:
    return score_with_columns(protocol, path)[0]


def score_with_columns(protocol: Protocol, source: Path | Table) -> tuple[Results, dict[str, str | None]]:
    """The results, and what each heading was taken for. One that was not used has None."""
    aggregator = load_aggregator(protocol)
    reader = ComponentReader(protocol, aggregator.components())
    return aggregator.score_components(reader.read(source)), reader.columns


class ComponentReader:
    """Takes a row for each team and language, or a row for each team with headings such as `rejection_zh`."""

    def __init__(self, protocol: Protocol, components: list[Component]) -> None:
        self.protocol = protocol
        self.components = {component.key: component for component in components}
        self.names = Vocabulary({component.key: component.aliases for component in components})
        self.languages = Vocabulary({code: LANGUAGE_NAMES.get(code, []) for code in protocol.languages})
        self.report = Report()
        self.teams: dict[str, TeamComponents] = {}
        self.spellings: dict[str, str] = {}  # A team keeps the spelling of its first row.
        self.statuses: dict[str, str] = {}
        self.seen: dict[tuple[str, str], tuple[Table, Row]] = {}  # by team and language
        self.last_team = ""
        self.columns: dict[str, str | None] = {}

    def read(self, source: Path | Table) -> list[TeamComponents]:
        tables = [source] if isinstance(source, Table) else read_tables(source, self._is_header)
        for table in tables:
            self._read_table(table)
        if not self.teams:
            raise InputError("The table has a header but no teams.", file=tables[0].place)
        return list(self.teams.values())

    def _read_table(self, table: Table) -> None:
        headings, places = self._read_header(table)
        self.report.raise_errors()
        uses = {index: name for name, index in headings.items()}
        uses |= {place.index: "_".join(filter(None, [place.component.key, place.language])) for place in places}
        self.columns |= {heading: uses.get(index) for index, heading in enumerate(table.header) if heading}
        self.last_team = ""
        for row in table.rows:
            self._read_row(table, row, headings, places)
            if len(self.teams) > MOST_TEAMS:
                raise InputError("A table may have at most %(limit)s teams.", file=table.place, limit=MOST_TEAMS)
        self.report.raise_errors()

    def _is_header(self, cells: list[str]) -> bool:
        return any(HEADINGS.find(cell) == "team" for cell in cells) and any(map(self._find_component, cells))

    def _find_component(self, heading: str) -> tuple[Component, str | None] | None:
        for text in (heading, without_note(heading)):
            words = re.findall(r"[^\W_]+", text[:200])
            for language, name in ((words[-1:], words[:-1]), (words[:1], words[1:])):
                if (code := self.languages.find("".join(language))) and (key := self.names.find(" ".join(name))):
                    return self.components[key], code
        key = self.names.find(heading)
        return (self.components[key], None) if key else None

    def _read_header(self, table: Table) -> tuple[dict[str, int], list[Place]]:
        def refuse(template: str, **params: str) -> None:
            self.report.error(template, file=table.place, line=table.header_line, **params)

        headings: dict[str, int] = {}
        places: dict[tuple[str, str | None], Place] = {}
        for index, cell in enumerate(table.header):
            if found := self._find_component(cell):
                repeated = places.setdefault((found[0].key, found[1]), Place(index, *found)).index != index
            elif heading := HEADINGS.find(cell):
                repeated = headings.setdefault(heading, index) != index
            else:
                continue
            if repeated:
                refuse("The column “%(name)s” means the same as an earlier one.", name=cell)

        lacking = [] if "team" in headings else ["team"]
        by_row = "language" in headings or len(self.protocol.languages) == 1
        for key, component in self.components.items():
            absent = [f"{key}_{code}" for code in self.protocol.languages if (key, code) not in places]
            if (key, None) not in places:
                lacking += [key] if len(absent) == len(self.protocol.languages) else absent
            elif component.by_language and not by_row and absent and "language" not in lacking:
                lacking.append("language")
        if lacking:
            refuse("The header lacks these columns: %(names)s.", names=", ".join(lacking))
        return headings, list(places.values())

    def _read_row(self, table: Table, row: Row, headings: dict[str, int], places: list[Place]) -> None:
        def refuse(template: str, **params: object) -> None:
            self.report.error(template, file=table.place, line=row.line, **params)

        cells = {heading: row.cells[index] for heading, index in headings.items()}
        # A team's cell is often merged over the rows of its languages, which leaves all but the first empty.
        name = cells["team"] or (self.last_team if cells.get("language") else "")
        self.last_team = name
        if len(row.cells) > len(table.header):
            return refuse("This row has more cells than the header. Is a decimal comma splitting a number?")
        if not name:
            return refuse("The team's name is empty.")
        name = self.spellings.setdefault(fold(name), name)
        language = self.languages.find(cells["language"]) if "language" in cells else OVERALL
        if language is None:
            known = ", ".join(self.protocol.languages)
            return refuse("The language “%(name)s” is not one of: %(known)s.", name=cells["language"][:50], known=known)
        first_table, first = self.seen.setdefault((name, language), (table, row))
        if first is not row:
            earlier = first.line if first_table is table else f"{first.line} [{first_table.sheet}]"
            return refuse("This row repeats “%(team)s” of line %(earlier)s.", team=name[:200], earlier=earlier)

        team = self.teams.setdefault(name, TeamComponents(name))
        if written := cells.get("status"):
            if (status := STATUSES.find(written)) is None:
                refuse(
                    "The status “%(name)s” is not one of: ranked, baseline, late, unranked, eliminated.",
                    name=written[:50],
                )
            elif self.statuses.setdefault(name, status) != status:
                refuse("“%(team)s” has another status on an earlier line.", team=name[:200])
            else:
                team.status = status
        for place in places:
            value = self._read_value(table, row, place)
            if value is not None:
                team.values.setdefault(self._scope(place, language), {})[place.component.key] = value
        return None

    def _scope(self, place: Place, row_language: str) -> str:
        if place.language is None and row_language == OVERALL and place.component.by_language:
            return self.protocol.languages[0]  # The header was accepted, so there is no other.
        return place.language or row_language

    def _read_value(self, table: Table, row: Row, place: Place) -> Decimal | None:
        text, component = row.cells[place.index], place.component
        if is_blank(text):
            return None
        value = parse_number(text.removesuffix("%") if component.maximum == 100 else text)
        where = {"column": table.header[place.index], "value": text[:50]}
        if value is None:
            self.report.error("%(column)s: “%(value)s” is not a number.", file=table.place, line=row.line, **where)
        elif component.minimum is not None and value < component.minimum:
            template = "%(column)s: %(value)s is below %(limit)s, the least that is possible."
            self.report.error(template, file=table.place, line=row.line, limit=component.minimum, **where)
        elif component.maximum is not None and value > component.maximum:
            template = "%(column)s: %(value)s is above %(limit)s, the most that is possible."
            self.report.error(template, file=table.place, line=row.line, limit=component.maximum, **where)
        else:
            return Decimal(str(value))
        return None
