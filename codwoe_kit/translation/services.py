"""Online translators through deep-translator, with the time limit and retries that it lacks."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future

import deep_translator
from deep_translator import exceptions

from codwoe_kit.errors import InputError, quoted, safe_excerpt
from codwoe_kit.translation.cache import Translator

SECONDS = 30.0
"""For one request."""
PAUSES = (1.0, 4.0, 15.0)
"""Seconds before each further try."""

_NO_TRANSLATION = (exceptions.TranslationNotFound, exceptions.NotValidLength)


def service(name: str, source: str, target: str, url: str | None = None) -> Translator:
    """Keys come from the environment. No message repeats the library's, which can hold them."""
    if (name == "libre") != bool(url):
        raise InputError("--translator libre and --translator-url go together")
    key = os.environ.get(f"{name.upper()}_API_KEY")
    try:
        if url:  # the library insists on a key even where the server has none
            address = url.rstrip("/").removesuffix("/translate") + "/"
            client = deep_translator.LibreTranslator(source, target, key or "-", custom_url=address)
        elif name == "deepl":
            free = (key or "").endswith(":fx")
            client = deep_translator.DeeplTranslator(source, target, key, use_free_api=free)
        else:
            client = deep_translator.GoogleTranslator(source, target)
    except exceptions.ApiKeyException:
        raise InputError(f"{name} needs a key in the variable {name.upper()}_API_KEY") from None
    except exceptions.LanguageNotSupportedException:
        raise InputError(
            f"{name} does not translate {safe_excerpt(source)} to {safe_excerpt(target)}"
        ) from None

    def translate(texts: Sequence[str]) -> Iterator[str]:
        return (_with_retries(name, client.translate, text) for text in texts)

    return Translator(f"{name}:{source}-{target}", translate)


def _with_retries(name: str, translate: Callable[[str], str | None], text: str) -> str:
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            return str(_in_time(translate, text) or "").strip()
        except _NO_TRANSLATION:
            return ""
        except exceptions.AuthorizationException:
            raise InputError(f"{name} refused the key in {name.upper()}_API_KEY") from None
        except Exception as error:  # the library, requests, and whatever a server sends back
            cause = type(error).__name__
    raise InputError(
        f"{name} failed {len(PAUSES) + 1} times on {quoted(text)} ({cause}); "
        "the translations so far are saved, so repeat the command to go on"
    )


def _in_time(translate: Callable[[str], str | None], text: str) -> str | None:
    """In a daemon thread, so that a request that hangs cannot hold the program."""
    result: Future[str | None] = Future()

    def work() -> None:
        try:
            result.set_result(translate(text))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return result.result(SECONDS)
