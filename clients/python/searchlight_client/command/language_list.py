"""Lists the languages that the daemon serves."""

import argparse
import io

from ..client import Client
from ..errors import SearchlightError
from ..languages import served_code
from ..results import Language
from .places import write_whole
from .report import printable


def list_languages(client: Client, arguments: argparse.Namespace) -> bool:
    """A line for each: its code, its name, and whether it is read, written or both."""
    served = client.languages()
    written = {code for language in served for code in language.targets}
    shown = served
    if arguments.source_lang:
        targets = _find(served, arguments.source_lang).targets
        shown = [language for language in shown if language.code in targets]
    if arguments.target_lang:
        code = _find(served, arguments.target_lang).code
        shown = [language for language in shown if code in language.targets]
    codes, names = (max((len(getattr(one, key)) for one in shown), default=0) for key in ("code", "name"))
    listing = ""
    for language in sorted(shown, key=lambda language: language.name):
        roles = ["source"] * bool(language.targets) + ["target"] * (language.code in written)
        listing += (
            printable(f"{language.code:{codes}}  {language.name:{names}}  {' and '.join(roles)}") + "\n"
        )
    write_whole(None, io.BytesIO(listing.encode()))
    return True


def _find(served: list[Language], code: str) -> Language:
    for language in served:
        if served_code(language.code) == served_code(code):
            return language
    raise SearchlightError(f"{code!r} is not served; `searchlight-client languages` lists those that are")
