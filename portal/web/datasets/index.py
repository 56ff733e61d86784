"""The Datasets screen: the list, importing files, and a dataset's versions."""

from typing import ClassVar

from flask import Response, request, url_for
from wtforms import FileField, SelectField

from gatebook.common.errors import RequestValidationError
from gatebook.common.schema import parse_input
from gatebook.datasets.examples import EXAMPLE_FILE, SPLITS, SerializedExample, serialize_example
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.pagination import SearchParams
from portal.core.db.session import begin_transaction
from portal.datasets.editing import add_to_draft, delete_dataset
from portal.datasets.models import Dataset
from portal.datasets.queries import diff_versions, list_datasets
from portal.datasets.replacement import replace_draft
from portal.datasets.schemas import DiffPage, NewDataset
from portal.datasets.versions import create_dataset, create_draft, get_dataset_version
from portal.suites.pin_usage import list_pin_usages
from portal.web.support.forms import (
    EditForm,
    create_choices,
    create_text_field,
    create_textarea_field,
    require_current_etag,
)
from portal.web.support.responses import parse_query, redirect_to, render_page, render_panel
from portal.web.support.routing import PageRouter
from portal.web.support.uploads import build_preview, get_posted_upload

router = PageRouter("datasets", "datasets")


class ImportForm(EditForm):
    noun = "dataset"
    field_aliases: ClassVar = {"columns": "file"}

    ref = create_text_field(
        "Name", "Such as support-questions. Suites refer to the dataset by it.", required=True, autofocus=True
    )
    description = create_textarea_field("Description", rows=2)
    file = FileField("File of examples")
    split = SelectField(
        "Split", choices=create_choices({"": "As the file says, or development"} | {name: name for name in SPLITS})
    )
    how = SelectField(
        "Its rows", choices=create_choices({"add": "Are added to the latest version's", "only": "Replace them"})
    )

    def read_examples(self) -> list[SerializedExample]:
        if (upload := get_posted_upload()) is None:
            raise RequestValidationError(("file", "Choose a file."))
        examples = EXAMPLE_FILE.read_upload(upload)
        for example in examples if self.split.data in SPLITS else ():
            example.split = self.split.data
        return list(map(serialize_example, examples))


@router("GET /datasets")
def show_datasets(actor: Actor) -> Response:
    search = parse_query(SearchParams)
    return render_page("datasets/index/index.html", datasets=list_datasets(actor, search), search=search)


@router("GET POST /datasets/new", AccessRequirement.WRITE)
def add_dataset(actor: Actor) -> Response:
    form = ImportForm()

    def save_dataset() -> Response:
        new_dataset = parse_input(NewDataset, form.get_values("ref", "description"))
        examples = form.read_examples() if get_posted_upload() else []
        dataset = create_dataset(actor, new_dataset.ref, new_dataset.description)
        draft = create_draft(actor, dataset, examples)
        return redirect_to("rows.show_examples", "Created", dataset_id=dataset.public_id, number=draft.number)

    return form.handle_submission(save_dataset) or render_panel(
        "datasets/index/_import.html",
        lambda: show_datasets(actor),
        url_for("datasets.show_datasets"),
        form=form,
        dataset=None,
        preview=build_preview(EXAMPLE_FILE),
    )


@router("GET /datasets/<dataset_id>")
def show_dataset(actor: Actor, dataset: Dataset) -> Response:
    return render_page(
        "datasets/index/show.html", dataset=dataset, pin_usages=list_pin_usages(actor, "datasets", dataset.ref)
    )


@router("POST /datasets/<dataset_id>/delete", AccessRequirement.WRITE)
def submit_deletion(actor: Actor, dataset: Dataset) -> Response:
    with begin_transaction():
        delete_dataset(actor, dataset)
    return redirect_to("datasets.show_datasets", "Deleted")


@router("GET POST /datasets/<dataset_id>/import", AccessRequirement.WRITE)
def import_file(actor: Actor, dataset: Dataset) -> Response:
    def load_etag() -> str:
        return f"{dataset.versions[-1].token}-{dataset.versions[-1].revision}" if dataset.versions else "none"

    # Adding rows overwrites nothing, so only a replacement can be stale.
    form = ImportForm(etag=load_etag())
    if form.how.data != "only" and "redraw" not in request.form:
        form.refresh_etag()

    def import_examples() -> Response:
        examples = form.read_examples()
        if form.how.data == "only":
            require_current_etag(load_etag, "dataset")
        draft = (replace_draft if form.how.data == "only" else add_to_draft)(actor, dataset, examples)
        return redirect_to("rows.show_examples", "Imported", dataset_id=dataset.public_id, number=draft.number)

    close_url = url_for("datasets.show_dataset", dataset_id=dataset.public_id)
    return form.handle_submission(import_examples) or render_panel(
        "datasets/index/_import.html",
        lambda: show_dataset(actor, dataset),
        close_url,
        form=form,
        dataset=dataset,
        preview=build_preview(EXAMPLE_FILE),
    )


@router("GET /datasets/<dataset_id>/diff")
def show_diff(actor: Actor, dataset: Dataset) -> Response:
    search = parse_input(DiffPage, request.args.to_dict())
    changes = diff_versions(
        actor, get_dataset_version(dataset, search.before), get_dataset_version(dataset, search.to), search
    )
    return render_page("datasets/diff/index.html", dataset=dataset, search=search, changes=changes)
