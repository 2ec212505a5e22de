"""Rules in a Notion database, one to a page."""

from __future__ import annotations

import re
from functools import partial

from memlib.base import times
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.http import MALFORMED
from memlib.base.record import Json
from memlib.exchange.domain.model import Item, Listing, Rule, field_named, names_of
from memlib.exchange.domain.service import PAGE_SIZE, Service

HEADERS = {"Notion-Version": "2026-03-11"}
# Edit times are rounded down to the minute, so a page this fresh can change and keep its time.
SETTLING_SECONDS = 300
_ID = r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"
_SIGNATURE = re.compile(r"\?X-Amz-[^\s)\"]*")  # on links to files; it differs on each reading


def list_database(service: Service, address: str, context: str) -> Listing:
    found = re.search(rf"({_ID})/?$", re.split("[?#]", address.strip().lower())[0])
    if not found:
        raise InvalidInputError("that is not a Notion database", "Give its link, or its id of 32 characters.")
    database = found[1].replace("-", "")
    listing = Listing(f"notion:{database}")
    with service.understanding():
        for source in _data_sources(service, database):
            for page in service.paged(partial(_query, service, source, listing)):
                if page["object"] == "page" and not page.get("in_trash"):
                    _add(service, listing, page, context)
    return listing


def _data_sources(service: Service, database: str) -> list[str]:
    try:
        return [source["id"] for source in service.call("GET", f"databases/{database}")["data_sources"]]
    except NotFoundError:  # it may be the id of one of a database's tables
        return [database]


def _query(
    service: Service, source: str, listing: Listing, cursor: str | None
) -> tuple[list[Json], str | None]:
    # In this order, an edit during the listing moves no page past the cursor.
    query = {"page_size": PAGE_SIZE, "sorts": [{"timestamp": "created_time", "direction": "ascending"}]}
    reply = service.call(
        "POST", f"data_sources/{source}/query", json=query | ({"start_cursor": cursor} if cursor else {})
    )
    if (reply.get("request_status") or {}).get("type") == "incomplete" and listing.complete:
        listing.fall_short(listing.origin, "Notion listed only a part of the database")
    return reply["results"], (reply["next_cursor"] or "") if reply["has_more"] else None


def _add(service: Service, listing: Listing, page: Json, context: str) -> None:
    key = page["id"]
    try:
        properties = page["properties"]
        rule = Rule(
            title="".join(_values(next(each for each in properties.values() if each["type"] == "title"))),
            body="",
            context=", ".join(_values(field_named(properties, "context"))) or context,
            kind=", ".join(_values(field_named(properties, "kind"))),
            tags=_values(field_named(properties, "tags")),
            uri=page["url"],
        )
        edited = page["last_edited_time"]
        version = f"{edited} {rule}" if edited < times.now(-SETTLING_SECONDS) else None
    except (*MALFORMED, StopIteration):
        listing.reject(key, key, f"{key}: the page's properties cannot be read")
        return
    if rule.context:
        listing.items.append(Item(key, key, rule.uri, partial(_with_body, service, key, rule), version))
    else:
        listing.skipped += 1


def _values(field: Json | None) -> list[str]:
    if not field or not (value := field[field["type"]]):
        return []
    match field["type"]:
        case "title" | "rich_text":
            return list(filter(None, ["".join(part["plain_text"] for part in value).strip()]))
        case "select" | "status":
            return names_of([value])
        case "multi_select":
            return names_of(value)
        case "formula" if value.get("string"):
            return [value["string"]]
    return []


def _with_body(service: Service, page: str, rule: Rule) -> Rule:
    with service.understanding():
        reply = service.call("GET", f"pages/{page}/markdown")
        body = _SIGNATURE.sub("", reply["markdown"]).replace("<empty-block/>", "")
    if reply.get("truncated"):
        service.warn(f"{rule.uri}: Notion left out a part that is too long or is not shared")
    return rule._replace(body=body)
