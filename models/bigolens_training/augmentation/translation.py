"""Back-translation through an OpenAI-compatible endpoint. Code leaves the process only if the user names one."""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from bigolens import ir, languages
from bigolens_training.augmentation.syntax import parses
from bigolens_training.corpora import BadInput

KEY_VARIABLE = "BIGOLENS_TRANSLATION_KEY"
_NAMES = {"python": "Python", "java": "Java", "javascript": "JavaScript", "cpp": "C++"}
_PROMPT = (
    "Translate this {} code to {}. Keep its algorithm and its time complexity. "
    "Reply with one fenced code block and nothing else.\n\n```\n{}\n```"
)
_LARGEST_REPLY = 2**20
_LONGEST_COMPLAINT = 300
_MOST_RETRIES = 5


@dataclass(frozen=True)
class Endpoint:
    url: str
    """Up to `/v1`."""
    model: str
    timeout: float = 300.0

    def back_translate(self, code: str, language: str) -> str | None:
        """The code after a round trip through another language; None if either leg gives code that does not parse."""
        other = "java" if language == "python" else "python"
        there = self._translate(code, language, other)
        return there and self._translate(there, other, language)

    def _translate(self, code: str, source: str, target: str) -> str | None:
        prompt = _PROMPT.format(_NAMES.get(source, "TypeScript"), _NAMES.get(target, "TypeScript"), code.strip())
        reply = self._complete(prompt)
        fenced = re.search(r"```[^\n]*\n(.*?)```", reply, re.DOTALL)
        translation = fenced[1] if fenced else reply
        try:
            module = languages.lower(translation, target)
        except languages.Refusal:
            return None
        # A lone word, such as a refusal, is also valid Python.
        does_something = module.functions or any(isinstance(node, ir.Call) for node in ir.walk(module.top_level.body))
        return translation if does_something and parses(translation, target) else None

    def _complete(self, prompt: str) -> str:
        if not self.url.startswith(("http://", "https://")):
            raise BadInput(f"the translation endpoint must start with http:// or https://, not {self.url!r}")
        message = {"role": "user", "content": prompt}
        # OpenAI's reasoning models reject `temperature` and `max_tokens`.
        body = {"model": self.model, "messages": [message]}
        address = f"{self.url.rstrip('/')}/chat/completions"
        request = Request(address, json.dumps(body).encode(), {"Content-Type": "application/json"})
        if key := os.environ.get(KEY_VARIABLE):
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        try:
            choice = json.loads(self._reply_to(request))["choices"][0]
            return "" if choice.get("finish_reason") == "length" else str(choice["message"]["content"] or "")
        except HTTPError as error:
            raise BadInput(f"{address} answered {error.code} {error.reason}{_complaint(error)}") from None
        except (OSError, HTTPException) as error:
            raise BadInput(f"{address} did not answer: {error}") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise BadInput(f"{address} did not answer like an OpenAI-compatible endpoint") from None

    def _reply_to(self, request: Request, refusals: int = 0) -> bytes:
        try:
            with urlopen(request, timeout=self.timeout) as response:
                return bytes(response.read(_LARGEST_REPLY))
        except HTTPError as error:
            pause = _pause(error.headers.get("Retry-After", str(2**refusals)))
            if error.code != HTTPStatus.TOO_MANY_REQUESTS or refusals == _MOST_RETRIES or pause > self.timeout:
                raise
        time.sleep(pause)
        return self._reply_to(request, refusals + 1)


def _pause(retry_after: str) -> float:
    """The header has seconds or a date."""
    if date := parsedate_tz(retry_after):
        return max(mktime_tz(date) - time.time(), 0.0)
    return float(retry_after) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after.strip()) else 1.0


def _complaint(error: HTTPError) -> str:
    """The server's own words, on one line."""
    text = error.read(_LARGEST_REPLY).decode(errors="replace")
    with suppress(ValueError, LookupError, TypeError):
        text = str(json.loads(text)["error"]["message"])
    text = "".join(each if each.isprintable() else " " for each in text).strip()
    return text and f": {text[:_LONGEST_COMPLAINT]}"
