"""Forms hold labels and raw input. The schemas validate it, and their errors are mapped to form fields here."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple, Self

from flask import Response, g, request
from flask_wtf import FlaskForm
from wtforms import Field, FileField, HiddenField, PasswordField, SelectChoice, SelectField, StringField, TextAreaField
from wtforms.form import BaseForm

from gatebook.common.errors import ConflictError, GatebookError, RequestValidationError
from gatebook.common.strict_json import Json, describe_json_error, parse_json
from gatebook.common.text import sanitize_text
from portal.core.db.session import begin_transaction
from portal.core.db.tenancy import lock_tenant
from portal.web.support.field_values import compute_etag, compute_field_etag, compute_option_etags, format_field_value


def remove_blank_values(values: Json) -> Json:
    """Drop None and whitespace-only values, so that the schema defaults apply. 0 is kept."""
    return {name: value for name, value in values.items() if value is not None and str(value).strip()}


class Form(FlaskForm):  # type: ignore[misc]
    # Maps an error path prefix to the name of the field that shows the error, where the two differ.
    field_aliases: ClassVar[Mapping[str, str]] = {}

    class Meta:
        # `wrap_with_authorization` has already checked the CSRF token.
        csrf = False

    def __init__(self, **defaults: Any) -> None:
        super().__init__(data=defaults)
        self.non_field_errors: list[str] = []

    def get_values(self, *names: str) -> Json:
        return remove_blank_values({name: self[name].data for name in names})

    def parse_json_field(self, name: str) -> Any:
        """Return the JSON value of the field `name`, or None if it is blank."""
        try:
            return parse_json(self[name].data) if (self[name].data or "").strip() else None
        except ValueError as error:
            raise RequestValidationError((name, describe_json_error(error))) from None

    def handle_submission(self, action: Callable[[], Response]) -> Response | None:
        """Run `action` in a transaction on a POST. On a GatebookError, add it to the form and return None."""
        if request.method == "POST" and "redraw" not in request.form:
            with self.collect_errors(), begin_transaction():
                return action()
        return None

    @contextmanager
    def collect_errors(self) -> Iterator[None]:
        try:
            yield
        except GatebookError as error:
            g.status = error.status
            self.add_error(error)

    def add_error(self, error: GatebookError) -> None:
        for path, message in error.get_field_messages():
            self.add_field_error(path, sanitize_text(message))

    def add_field_error(self, path: str, message: str) -> None:
        segments = path.split(".")
        for length in range(len(segments), 0, -1):
            name = ".".join(segments[:length])
            if (name := self.field_aliases.get(name, name)) in self:
                # List indexes are 0-based in error paths and 1-based in messages.
                remaining_segments = [
                    f"item {int(segment) + 1}" if segment.isdecimal() else segment for segment in segments[length:]
                ]
                prefix = f"{', '.join(remaining_segments).capitalize()}: " if remaining_segments else ""
                self[name].errors = [*self[name].errors, prefix + message]
                return
        self.non_field_errors.append(f"{path}: {message}" if path else message)


class StoredChange(NamedTuple):
    """A field that someone else changed after the form was opened."""

    label: str
    text: str
    # Whether the user changed the field too, to a different value.
    is_conflict: bool


class EditForm(Form):
    """A form that edits a stored object, and refuses to overwrite a change that its user has not seen.

    After a stale submission the form is a three-way merge: edited fields keep the user's values, the other fields
    take the stored ones, and the next submission saves that. Render `forms.edit_conflict(form)` in it.

    If the object has an `etag`, construct the form from it and the current values on every request, and pass
    `form.etag.data` to the service, which must compare it again under the write lock. Otherwise use `from_stored`.
    """

    noun: ClassVar[str] = "item"
    # Maps the name of a stored value that has no field to a label. A change is reported without the value.
    secret_labels: ClassVar[Mapping[str, str]] = {}

    etag = HiddenField()
    # Space-separated `name=etag` pairs, for the values that the form was opened with.
    field_etags = HiddenField()

    def __init__(self, *, etag: str = "", **stored_values: Any) -> None:
        super().__init__(etag=etag, **stored_values)
        self.stored_changes: list[StoredChange] = []
        # Set it to False if the initial values are only defaults, so that there is nothing to merge.
        self.has_stored_values = True
        self.stale_message = f"Someone saved this {self.noun} after you opened it. Your changes are not saved yet."
        self._stored_values = stored_values
        self._load_values: Callable[[], Json] | None = None

    @classmethod
    def from_stored(cls, load_values: Callable[[], Json]) -> Self:
        """`load_values` returns the object's values by field name. It is called again under the write lock."""
        values = load_values()
        form = cls(etag=compute_etag(values), **values)
        form._load_values = load_values
        return form

    def handle_submission(self, action: Callable[[], Response]) -> Response | None:
        response = super().handle_submission(lambda: self._run_unless_stale(action))
        # Computed here, because a view sets its select fields' choices after construction.
        if response is None and not self.is_stale:
            self.field_etags.data = " ".join(f"{name}={etag}" for name, etag in self._compute_stored_etags().items())
        return response

    @property
    def is_stale(self) -> bool:
        return self.etag.data not in (None, "", self.etag.object_data)

    def refresh_etag(self) -> None:
        """Allow a submission to overwrite the currently stored object."""
        self.etag.data = self.etag.object_data

    def reset_field(self, field: Field) -> None:
        """Replace the submitted value of `field` with the stored one."""
        field.raw_data = None
        field.process(None, field.object_data)

    def _run_unless_stale(self, action: Callable[[], Response]) -> Response:
        if self.is_stale:
            if self.has_stored_values:
                self._merge_stored_values()
            # The response shows the stored values, so the next submission may overwrite them.
            self.refresh_etag()
            advice = "Review the fields, then save again." if self.stored_changes else "Submit again to apply them."
            raise ConflictError(f"{self.stale_message} {advice}")
        if load_values := self._load_values:
            require_current_etag(lambda: compute_etag(load_values()), self.noun)
        return action()

    def _merge_stored_values(self) -> None:
        opened_etags = dict(pair.partition("=")[::2] for pair in (self.field_etags.data or "").split())
        stored_etags = self._compute_stored_etags()
        for stored_field in self._build_stored_fields():
            field = self[stored_field.name]
            opened_etag, submitted_etag = opened_etags.get(field.name), compute_field_etag(field)
            if submitted_etag == opened_etag:
                self.reset_field(field)
            is_conflict = submitted_etag != opened_etag
            if option_etags := compute_option_etags(field):
                # Each checkbox is merged by itself, and has only two states, so none can conflict.
                field.data = [
                    key.removeprefix(f"{field.name}.")
                    for key, etag in option_etags.items()
                    if (stored_etags[key] if etag == opened_etags.get(key) else etag) == str(True)
                ]
                field.raw_data, is_conflict = None, False
            if stored_etags[field.name] not in (opened_etag, submitted_etag):
                self.stored_changes.append(
                    StoredChange(field.label.text, format_field_value(stored_field), is_conflict)
                )
        for name, label in self.secret_labels.items():
            if stored_etags[name] != opened_etags.get(name):
                self.stored_changes.append(StoredChange(label, "(replaced, and never shown)", is_conflict=False))

    def _build_stored_fields(self) -> list[Field]:
        """Return a copy of each visible field, holding the stored value."""
        stored_form = BaseForm(self._unbound_fields)
        stored_form.process(data=self._stored_values)
        for field in stored_form:
            if isinstance(field, SelectField):
                field.choices = self[field.name].choices
        return [field for field in stored_form if not isinstance(field, HiddenField | PasswordField | FileField)]

    def _compute_stored_etags(self) -> dict[str, str]:
        etags = {name: compute_etag(self._stored_values.get(name)) for name in self.secret_labels}
        for field in self._build_stored_fields():
            etags |= {field.name: compute_field_etag(field)} | compute_option_etags(field)
        return etags


def require_current_etag(load_etag: Callable[[], str], noun: str) -> None:
    """Acquire the write lock, and raise ConflictError if the request posted an `etag` other than `load_etag()`."""
    lock_tenant(g.actor)
    if request.form.get("etag", "") not in ("", load_etag()):
        raise ConflictError(
            f"Someone changed this {noun} after you opened the page, so nothing was done. Reload to see their change."
        )


def create_choices(values: Iterable[str] | Mapping[str, str]) -> list[SelectChoice]:
    """If `values` is a mapping, it maps each value to its label."""
    return [SelectChoice(value, values[value] if isinstance(values, Mapping) else value) for value in values]


def create_text_field(label: str, hint: str = "", default: str | None = None, **attributes: Any) -> Field:
    attributes = {"autocomplete": "off", "spellcheck": "false"} | attributes
    return StringField(label, description=hint, default=default, render_kw=attributes)


def create_textarea_field(
    label: str, hint: str = "", default: str | None = None, *, rows: int = 3, code: bool = False
) -> Field:
    attributes = {"rows": rows} | ({"class": "code", "spellcheck": "false"} if code else {"dir": "auto"})
    return TextAreaField(label, description=hint, default=default, render_kw=attributes)
