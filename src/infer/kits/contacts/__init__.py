"""The user's address books. The library is an extra, so each call loads what it needs."""

from typing import TYPE_CHECKING, Annotated

from infer.core.context import Context
from infer.core.tools import Effect, Result, tool
from infer.host import extras
from infer.kits.planned import Plan, planned_tool

if TYPE_CHECKING:
    from infer.kits.contacts.books import Books


def _books(ctx: Context) -> "Books":
    extras.require("calendar", "The address book")
    from infer.kits.contacts.books import Books

    return ctx.use(Books)


@tool(Effect.READS)
def contacts_search(
    ctx: Context, query: str, address_book: Annotated[str, "default all"] = "", limit: int = 20
) -> Result:
    """Find the user's contacts by name, organization, email or phone."""
    return _books(ctx).search(query, address_book, limit)


@tool(Effect.READS)
def contacts_get(ctx: Context, path: str) -> Result:
    """All details of a contact, by a path from contacts_search."""
    return _books(ctx).contact(path)


@planned_tool
def contacts_create(
    ctx: Context,
    address_book: Annotated[str, "empty if there is only one"],
    name: str,
    email: str = "",
    phone: str = "",
    organization: str = "",
    note: str = "",
) -> Plan:
    """Add a contact."""
    fields = {"name": name, "email": email, "phone": phone, "organization": organization, "note": note}
    return _books(ctx).creation(address_book, **fields)


@planned_tool
def contacts_update(
    ctx: Context,
    path: str,
    name: str = "",
    email: str = "",
    phone: str = "",
    organization: str = "",
    note: str = "",
    add: Annotated[bool, "keep the old email or phone too"] = False,
    remove: Annotated[list[str], 'emails, phones, "organization" or "note"'] | None = None,
) -> Plan:
    """Change the given fields of a contact. An email or phone replaces the only one, and joins several."""
    given = {"name": name, "email": email, "phone": phone, "organization": organization, "note": note}
    return _books(ctx).update(path, add, remove or (), **given)


@planned_tool
def contacts_delete(ctx: Context, path: str) -> Plan:
    """Delete a contact."""
    return _books(ctx).deletion(path)
