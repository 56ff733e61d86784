"""Comparing a form field's submitted value with the value that it was rendered with."""

import hmac
import json
from typing import Any

from wtforms import BooleanField, Field, FieldList, FormField, SelectField, SelectMultipleField

from portal.core.secrets import derive_key
from portal.core.settings import get_settings


def compute_etag(value: object) -> str:
    """An HMAC, because a plain hash would confirm a guess at a secret or a redacted value."""
    message = json.dumps(value, sort_keys=True, default=str).encode()
    return hmac.digest(derive_key(get_settings().master_key, "form etag"), message, "sha256")[:10].hex()


def compute_field_etag(field: Field) -> str:
    """The result is equal for a rendered value and its unedited submission."""
    return compute_etag(_normalize_value(field))


def compute_option_etags(field: Field) -> dict[str, str]:
    """Return an etag for each checkbox of a multiple choice, by `<field name>.<value>`. Other fields have none."""
    values = _get_choice_labels(field) if isinstance(field, SelectMultipleField) else {}
    return {f"{field.name}.{value}": str(value in (field.data or ())) for value in values}


def _get_choice_labels(field: Any) -> dict[str, str]:
    return {choice.value: choice.label for choice in field.choices or ()}


def _normalize_value(field: Field) -> object:
    match field:
        case FieldList() | FormField():
            return [_normalize_value(subfield) for subfield in field]
        case BooleanField():
            return bool(field.data)
        case SelectMultipleField():
            return sorted(field.data or ())
        case SelectField() if not field.data and field.choices:
            # A browser submits the first option if none is selected.
            return next(iter(_get_choice_labels(field)))
    return "" if field.data is None else str(field.data).replace("\r\n", "\n").replace("\r", "\n")


def format_field_value(field: Field) -> str:
    """Return the value of `field` as the form displays it, or "" if it is blank."""
    match field:
        case FieldList():
            return "\n".join(map(format_field_value, field))
        case FormField():
            return ", ".join(f"{item.label.text}: {text}" for item in field if (text := format_field_value(item)))
        case BooleanField():
            return "Yes" if field.data else "No"
        case SelectMultipleField():
            return ", ".join(field.data or ())
        case SelectField():
            value = str(_normalize_value(field))
            return _get_choice_labels(field).get(value, value)
    return str(_normalize_value(field))
