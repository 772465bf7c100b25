"""The Flask app of one study."""

import mimetypes
from os import PathLike

from flask import Flask

from pointjury.study.build.inputs import servable_build
from pointjury.study.folder import find_study
from pointjury.web.dashboard import dashboard
from pointjury.web.guards import install_guards
from pointjury.web.questionnaire import questionnaire
from pointjury.web.served import ServedStudy

mimetypes.add_type("text/javascript", ".js")  # The Windows registry may say text/plain, which stops modules.


def create_app(folder: str | PathLike[str]) -> Flask:
    """The questionnaire and the dashboard of a built study. `serve_study` runs it."""
    study = find_study(folder)
    config, manifest = servable_build(study)
    app = Flask("pointjury")
    app.extensions["pointjury"] = ServedStudy(study, config, manifest)
    install_guards(app)
    app.register_blueprint(questionnaire)
    app.register_blueprint(dashboard)
    return app
