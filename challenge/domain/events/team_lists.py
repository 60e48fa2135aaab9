"""Lists of teams and of their members, as people type them or save them from a form."""

import re
import unicodedata
from dataclasses import replace

from challenge.common.names import find_named, fold
from challenge.common.problems import InputError, Problem, Report
from challenge.common.tables.headers import Vocabulary
from challenge.common.tables.reader import Row, Table, parse_tables
from challenge.domain.events.registrations import MAX_MEMBERS, MAX_WAITING, Application, Person

COLUMNS = Vocabulary(
    {
        "team": ["team name", "system", "队伍", "队名", "队伍名称", "团队", "团队名称"],
        "affiliation": ["institution", "organization", "organisation", "单位", "所属单位", "机构"],
        "tracks": ["track", "赛道", "参赛赛道"],
        "member": ["name", "member name", "full name", "contact", "person", "成员", "姓名", "联系人", "队员"],
        "email": ["email address", "mail", "contact email", "邮箱", "电子邮箱", "电子邮件", "邮箱地址"],
        "language": ["lang", "语言"],
    }
)
LANGUAGES = Vocabulary({"zh": ["zh-hans", "zh-cn", "chinese", "中文"], "en": ["english", "英文", "英语"]})
AROUND_ADDRESS = re.compile(r"[\s,，;；、:：<>()（）]+")
BETWEEN_ENTRIES = re.compile(r"[,，;；、\n]")
PUNCTUATION = " \t\u3000,，;；、:："
LONGEST_LINE = 500


def read_members(text: str) -> list[Person]:
    """One person to a line: a name, and perhaps an address."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) > MAX_MEMBERS:
        raise InputError("A team has from 1 to %(limit)s members.", limit=MAX_MEMBERS)
    return [_read_person(line) for line in lines]


def _read_person(line: str) -> Person:
    addresses = [word for word in AROUND_ADDRESS.split(line) if "@" in unicodedata.normalize("NFKC", word)]
    address = addresses[0] if addresses else ""
    before, _, after = line.partition(address) if address else (line, "", "")
    names = list(
        filter(None, [before.rstrip(PUNCTUATION + "<(（").strip(), after.lstrip(PUNCTUATION + ">)）").strip()])
    )
    if len(addresses) > 1 or len(names) != 1 or re.search("[;；、]", names[0]) or len(line) > LONGEST_LINE:
        raise InputError(
            "“%(text)s” is not one name and its email address. Give each person a line of their own.", text=line[:80]
        )
    return Person(names[0], address)


def read_team_list(data: bytes, file: str, tracks: list[str]) -> list[Application]:
    """A row for each member. The rows of one team may leave its affiliation and tracks to the first."""
    report = Report()
    teams: dict[str, Application] = {}
    for table in parse_tables(data, file, lambda cells: "team" in map(COLUMNS.find, cells)):
        columns = _columns_of(table)
        if len(table.rows) > MAX_WAITING * MAX_MEMBERS:
            raise InputError("At most %(limit)s teams can wait for approval at a time.", file=file, limit=MAX_WAITING)
        for row in table.rows:
            try:
                found = _read_row(table, row, columns, tracks)
                earlier = teams.get(fold(found.name))
                teams[fold(found.name)] = _merged(earlier, found) if earlier else found
            except InputError as error:
                report.add([Problem("error", error.message, table.place, row.line)])
    report.raise_errors()
    if not teams:
        raise InputError("The list has no team.", file=file)
    return list(teams.values())


def _columns_of(table: Table) -> dict[str, int]:
    """A second column of members or addresses would be left out unseen, so it is refused."""
    keys = [COLUMNS.find(heading) or COLUMNS.find(re.sub(r"\d", "", heading)) for heading in table.header]
    columns = {key: number for number, key in enumerate(keys) if key}
    if not {"team", "member"} <= columns.keys() or len(columns) < len(list(filter(None, keys))):
        raise InputError(
            "The list needs one column each for team and member, and may have one each for email, affiliation, "
            "tracks and language. Give each member a row of their own.",
            file=table.place,
            line=table.header_line,
        )
    return columns


def _read_row(table: Table, row: Row, columns: dict[str, int], tracks: list[str]) -> Application:
    cells = {key: row.cells[number] for key, number in columns.items()}
    if any(row.cells[len(table.header) :]) or not cells["team"] or not cells["member"]:
        raise InputError("This row needs a team and a member, and no cell beyond the last heading.")
    person = _read_person(" ".join([cells["member"], cells.get("email", "")]))
    named = cells.get("tracks", "")
    chosen = [named] if find_named(named, tracks) else [part.strip() for part in BETWEEN_ENTRIES.split(named)]
    language = LANGUAGES.find(cells.get("language", "")) or ""
    if cells.get("language") and not language:
        raise InputError("“%(name)s” is not one of: %(known)s", name=cells["language"][:50], known="zh, en")
    affiliation = cells.get("affiliation", "")
    return Application(
        cells["team"], affiliation, [person], list(filter(None, chosen)), language, table.place, row.line
    )


def _merged(team: Application, row: Application) -> Application:
    """Members of one team may come from several institutions, so all are kept."""
    affiliations = dict.fromkeys(filter(None, [*team.affiliation.split("; "), *row.affiliation.split("; ")]))
    return replace(
        team,
        affiliation="; ".join(affiliations),
        members=[*team.members, *row.members],
        tracks=[*team.tracks, *row.tracks],
        language=team.language or row.language,
    )
