"""The portal's screens: one package per group of screens, mirrored by a directory in `templates/`."""

import importlib
import pkgutil

from flask import Flask

from portal.web.sign_in import views as sign_in
from portal.web.support import templating
from portal.web.support.routing import PageRouter


def init_app(app: Flask) -> None:
    """Register the `router` of every module that has one."""
    templating.init_app(app)
    sign_in.init_app(app)
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        if isinstance(router := getattr(importlib.import_module(module.name), "router", None), PageRouter):
            app.register_blueprint(router.blueprint)
