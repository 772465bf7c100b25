"""The Flask app of one study."""

import mimetypes
from os import PathLike

from flask import Flask

from pointjury.study.answers.lock import refuse_changes
from pointjury.study.build.inputs import current_manifest
from pointjury.study.build.manifest import refuse_damaged_media
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import find_study
from pointjury.web.dashboard import dashboard
from pointjury.web.guards import install_guards
from pointjury.web.questionnaire import questionnaire
from pointjury.web.served import ServedStudy

mimetypes.add_type("text/javascript", ".js")  # The Windows registry may say text/plain, which stops modules.


def create_app(folder: str | PathLike[str]) -> Flask:
    """The questionnaire and the dashboard of a built study. `serve_study` runs it."""
    study = find_study(folder)
    config = read_config(study)
    manifest = current_manifest(study, config)
    refuse_changes(study, config, manifest)
    refuse_damaged_media(study, manifest)
    app = Flask("pointjury")
    app.extensions["pointjury"] = ServedStudy(study, config, manifest)
    install_guards(app)
    app.register_blueprint(questionnaire)
    app.register_blueprint(dashboard)
    return app
