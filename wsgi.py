"""The entry point for an external WSGI server. Run `gatebook worker` as a separate process."""

from portal.app import create_app
from portal.bootstrap import prepare_external_server

app = create_app()
with app.app_context():
    prepare_external_server()
