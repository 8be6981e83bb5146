"""A page for each day on which a project had sessions, and the list of those days."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby

from cms.context.items import SHORT_ID
from cms.service.vault.entries import facts, files, section, session_title
from cms.service.vault.markup import code, inline
from cms.service.vault.sources import Link, Page, Project, day_of, local
from cms.text.strings import count, one_line


def day_link(project: Project, day: str, link: Link) -> str:
    return link(project.page_id(day), day)


def day_page(project: Project, day: str) -> Iterator[Page]:
    starts = project.days[day]
    sessions = project.db.execute(
        """SELECT * FROM sessions WHERE project = ? AND started_at BETWEEN ?2 AND ?3
           AND ended_at >= ?2 ORDER BY started_at, id""",
        (project.n, min(starts), max(starts)),
    ).fetchall()

    def body(link: Link) -> str:
        title = f"# {inline(project.name)}: {local(starts[0], '%A')}, {day}"
        return "\n".join([title, "", *(_entry(row, day) for row in sessions)])

    path = f"{project.home}/Sessions/{project.name} {day}"
    yield Page(project.page_id(day), path, {"kind": "day", "date": day}, body, project)


def _entry(row: sqlite3.Row, day: str) -> str:
    start = local(row["started_at"], "%H:%M")
    end = local(row["ended_at"], "%H:%M" if day_of(row["ended_at"]) == day else "%Y-%m-%d %H:%M")
    first = facts(
        f"**{session_title(row)}**",
        start if end == start else f"{start} to {end}",
        row["branch"] not in ("", "HEAD") and f"on {code(row['branch'])}",
        code(row["id"][:SHORT_ID]),
    )
    is_told = row["asked"] in ("", one_line(row["title"] or row["asked"], 90))
    below = [f"Asked: {inline(row['asked'])}"] * (not is_told)
    below += [f"Changed: {files(row['changed'].splitlines())}"] * bool(row["changed"])
    below += [f"Ended: {inline(row['ending'])}"] * bool(row["ending"])
    return "\n".join([f"- {first}", *(f"    - {line}" for line in below)])


def calendar(project: Project) -> Iterator[Page]:
    def body(link: Link) -> str:
        lines = [f"# {inline(project.name)}: sessions"]
        for month, days in groupby(sorted(project.days, reverse=True), lambda day: day[:7]):
            entries = (
                facts(day_link(project, day, link), count(len(project.days[day]), "session"))
                for day in days
            )
            lines += section(month, (f"- {entry}" for entry in entries))
        return "\n".join(lines)

    if project.days:
        yield project.page("sessions", body)
