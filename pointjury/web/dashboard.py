"""The researcher's pages, all under a secret path."""

from flask import Blueprint

dashboard = Blueprint("dashboard", __name__, url_prefix="/dashboard/<secret>")
