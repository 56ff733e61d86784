"""Builders of files to upload, and an upload that returns the stored examples."""

import io
import json
import secrets

import openpyxl


def make_workbook(**sheets):
    """A cell is a value, or a `(value, number_format)` tuple."""
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row_number, row in enumerate(rows, 1):
            for column_number, cell in enumerate(row, 1):
                if isinstance(cell, tuple):
                    sheet.cell(row_number, column_number, cell[0]).number_format = cell[1]
                else:
                    sheet.cell(row_number, column_number, cell)
    workbook.save(buffer)
    return buffer.getvalue()


def post_file(client, content, filename, status, **options):
    path = f"/v1/datasets/{client.post_json('/v1/datasets', {'ref': secrets.token_hex(4)})['id']}/versions"
    form = {name: json.dumps(value) if name == "columns" else value for name, value in options.items()}
    file = io.BytesIO(content.encode() if isinstance(content, str) else content), filename
    return path, client.post_json(path, status=status, data=form | {"file": file})


def import_examples(client, content, filename="cases.csv", **options):
    path, _ = post_file(client, content, filename, 201, **options)
    return [json.loads(line) for line in client.send_request("GET", f"{path}/1/export").data.splitlines()]


def get_import_error(client, content, filename="cases.csv", status=422, **options):
    return post_file(client, content, filename, status, **options)[1]["message"]
