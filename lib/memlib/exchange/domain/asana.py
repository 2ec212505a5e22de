"""Rules in an Asana project, one to a task."""

from __future__ import annotations

import re
from functools import partial

from memlib.base.errors import InvalidInputError
from memlib.base.http import MALFORMED
from memlib.base.record import Json
from memlib.exchange.domain.model import Item, Listing, Rule, field_named, names_of
from memlib.exchange.domain.service import PAGE_SIZE, Service

_FIELDS = "name,notes,permalink_url,tags.name,custom_fields.name,custom_fields.display_value"
_PROJECT = re.compile(r"([0-9]+)$|.*/project/([0-9]+)|.*asana\.com/0/([0-9]+)")


def list_project(service: Service, address: str, context: str) -> Listing:
    if not (found := _PROJECT.match(address.strip())):
        raise InvalidInputError("that is not an Asana project", "Give its link, or its number.")
    project = found[found.lastindex or 0]
    listing = Listing(f"asana:{project}")
    with service.understanding():
        for task in service.paged(partial(_tasks, service, project)):
            _add(listing, task, context)
    return listing


def _tasks(service: Service, project: str, offset: str | None) -> tuple[list[Json], str | None]:
    query = {"limit": PAGE_SIZE, "opt_fields": _FIELDS} | ({"offset": offset} if offset else {})
    reply = service.call("GET", f"projects/{project}/tasks", params=query)
    return reply["data"], (reply["next_page"]["offset"] or "") if reply.get("next_page") else None


def _add(listing: Listing, task: Json, context: str) -> None:
    key = task["gid"]
    try:
        fields = {field["name"]: field.get("display_value") for field in task.get("custom_fields") or []}
        rule = Rule(
            title=task["name"].strip(),
            body=(task["notes"] or "").strip(),
            context=(field_named(fields, "context") or "").strip() or context,
            kind=(field_named(fields, "kind") or "").strip(),
            tags=names_of(task.get("tags")),
            uri=task["permalink_url"].strip(),
        )
    except MALFORMED:
        listing.reject(key, key, f"{key}: the task's fields cannot be read")
        return
    if rule.context:
        listing.items.append(Item(key, key, rule.uri, lambda: rule))
    else:
        listing.skipped += 1
