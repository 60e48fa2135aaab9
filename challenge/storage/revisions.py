"""Revisions tell whether anything behind a cached result has changed.

Database triggers bump them, so no writer can forget to: bulk inserts, `update()` and raw SQL all count. A revision is
made of random tokens and not a counter, so one that was rolled back or restored over never comes round again.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db import connection, models, transaction
from django.db.models import Q

from challenge.models import Challenge, Revision

Scope = Revision.Scope

_TABLE = Revision._meta.db_table
_PREFIX = "bump_revision_"
# The versions of a row that each kind of statement has.
_EVENTS = {"insert": ("new",), "update": ("old", "new"), "delete": ("old",)}


@dataclass(frozen=True)
class Watch:
    """A table whose changes bump a revision."""

    model: type[models.Model]
    scope: Scope
    key: str  # SQL for the key of the team, challenge or block, in which {row} stands for the changed row
    ignored: tuple[str, ...] = ()  # columns that change often and bear on no result

    @property
    def name(self) -> str:
        return f"{_PREFIX}{self.model._meta.db_table}_{self.scope}"

    @property
    def columns(self) -> str:
        names = (field.column for field in self.model._meta.concrete_fields)
        return ", ".join(f'"{name}"' for name in names if name not in self.ignored)


class TeamRevision(NamedTuple):
    """In parts, so that new verdicts or ratings need not outdate what was worked out without them."""

    rest: frozenset[UUID]  # covers the challenge and the site too
    verdicts: frozenset[UUID]
    ratings: frozenset[UUID]  # covers the challenge's raters too


def read_revisions(challenge: Challenge, teams: Collection[int]) -> dict[int, TeamRevision]:
    """Read them before what is cached under them."""
    of_teams = Q(scope__in=[Scope.TEAM, Scope.VERDICTS, Scope.RATINGS], key__in=teams)
    of_challenge = Q(scope__in=[Scope.CHALLENGE, Scope.RATERS], key=challenge.pk)
    installation, rows = _read(of_teams | of_challenge | Q(scope=Scope.SITE))
    tokens: dict[tuple[str, int], frozenset[UUID]] = defaultdict(frozenset)
    for scope, key, token in rows:
        tokens[scope, key] |= {token}
    shared = tokens[Scope.CHALLENGE, challenge.pk] | tokens[Scope.SITE, 0] | {installation}
    raters = tokens[Scope.RATERS, challenge.pk]
    return {
        key: TeamRevision(
            shared | tokens[Scope.TEAM, key], tokens[Scope.VERDICTS, key], raters | tokens[Scope.RATINGS, key]
        )
        for key in teams
    }


def read_tokens(scope: Scope, start: int, stop: int) -> tuple[UUID, list[tuple[int, UUID]]]:
    """The token of the triggers themselves, and each token of the scope, with its key, in this range of keys."""
    installation, rows = _read(Q(scope=scope, key__gte=start, key__lt=stop))
    return installation, [(key, token) for _, key, token in rows]


def _read(wanted: Q) -> tuple[UUID, list[tuple[str, int, UUID]]]:
    rows = list(Revision.objects.filter(wanted | Q(scope=Scope.TRIGGERS)).values_list("scope", "key", "token"))
    # Without triggers a change would go unseen, so no two readings are alike.
    installation = next((token for scope, _, token in rows if scope == Scope.TRIGGERS), None) or uuid4()
    return installation, [row for row in rows if row[0] != Scope.TRIGGERS]


def install_triggers(watches: Sequence[Watch]) -> None:
    """Does nothing if these very triggers are installed. The database must be fully migrated."""
    write = _sqlite_triggers if connection.vendor == "sqlite" else _postgresql_triggers
    statements = [statement for watch in watches for statement in write(watch)]
    checksum = zlib.crc32("".join(statements).encode())
    complete = len(_installed_triggers()) == len(watches) * len(_EVENTS)
    if complete and Revision.objects.filter(scope=Scope.TRIGGERS, key=checksum).exists():
        return
    with transaction.atomic(), connection.cursor() as cursor:
        remove_triggers()
        for statement in statements:
            cursor.execute(statement)
        Revision.objects.create(scope=Scope.TRIGGERS, key=checksum, token=uuid4())


def remove_triggers() -> None:
    """Call it before changing the schema: SQLite cannot rebuild a table that a trigger refers to."""
    drop = "DROP TRIGGER {}" if connection.vendor == "sqlite" else "DROP FUNCTION {} CASCADE"
    with transaction.atomic(), connection.cursor() as cursor:
        for name in _installed_triggers():
            cursor.execute(drop.format(name))
        if _TABLE in connection.introspection.table_names(cursor):
            Revision.objects.all().delete()


def _installed_triggers() -> list[str]:
    """Their names. On PostgreSQL each is known by its function, which has the same name."""
    if connection.vendor == "sqlite":
        listing = "SELECT name FROM sqlite_master WHERE type = 'trigger' AND name LIKE %s"
    else:
        listing = "SELECT proname FROM pg_proc WHERE pg_function_is_visible(oid) AND proname LIKE %s"
    with connection.cursor() as cursor:
        return [name for (name,) in cursor.execute(listing, [f"{_PREFIX}%"]).fetchall()]


def _sqlite_triggers(watch: Watch) -> Iterator[str]:
    """SQLite has one writer at a time, so each scope keeps one row, which is changed in place."""
    table, token = watch.model._meta.db_table, "lower(hex(randomblob(16)))"
    for event, versions in _EVENTS.items():
        bumps = ""
        for key in (watch.key.format(row=version) for version in versions):
            own = f"scope = '{watch.scope}' AND key = {key}"
            bumps += f"""
                UPDATE {_TABLE} SET token = {token} WHERE {own};
                INSERT INTO {_TABLE} (scope, key, token) SELECT '{watch.scope}', {key}, {token}
                WHERE changes() = 0 AND {key} IS NOT NULL;"""
        columns = f"OF {watch.columns}" if event == "update" and watch.ignored else ""
        yield f"CREATE TRIGGER {watch.name}_{event} AFTER {event} {columns} ON {table} BEGIN {bumps} END"


def _postgresql_triggers(watch: Watch) -> Iterator[str]:
    """Each writer adds a token of its own and deletes the others that nobody has locked, so it never waits.

    Writers that overlap leave several tokens in a scope, and the revision is the set of them.
    """
    table = watch.model._meta.db_table
    for event, versions in _EVENTS.items():
        name = f"{watch.name}_{event}"
        rows = [f"SELECT {watch.columns if watch.ignored else '*'} FROM {version}_rows" for version in versions]
        changed = " UNION ALL ".join(rows)
        if event == "update" and watch.ignored:
            changed = f"({rows[0]} EXCEPT {rows[1]}) UNION ALL ({rows[1]} EXCEPT {rows[0]})"
        yield f"""
            CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$
            DECLARE bumped bigint;
            BEGIN
                FOR bumped IN SELECT DISTINCT {watch.key.format(row="changed")} FROM ({changed}) AS changed LOOP
                    CONTINUE WHEN bumped IS NULL;
                    DELETE FROM {_TABLE} WHERE id IN (
                        SELECT id FROM {_TABLE} WHERE scope = '{watch.scope}' AND key = bumped FOR UPDATE SKIP LOCKED
                    );
                    INSERT INTO {_TABLE} (scope, key, token) VALUES ('{watch.scope}', bumped, gen_random_uuid());
                END LOOP;
                RETURN NULL;
            END $$"""
        tables = " ".join(f"{version} TABLE AS {version}_rows" for version in versions)
        yield f"CREATE TRIGGER {name} AFTER {event} ON {table} REFERENCING {tables} EXECUTE FUNCTION {name}()"
