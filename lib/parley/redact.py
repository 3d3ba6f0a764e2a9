"""Taking keys, tokens, passwords and private keys out of text before it is stored or sent.

`secrets` is for transcripts, recaps and traces. It also goes by the name beside a value, so it can take plain words.
`known_keys` is for words meant for a record, which may be the only copy. It goes by shape alone.
"""

from __future__ import annotations

import re

MARK = "[REDACTED]"
WORD_CHARACTERS = "".join(map(chr, range(33, 127)))

PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
    r"(?:(?:(?!-----BEGIN)[\s\S]){0,16000}?-----END [A-Z ]{0,50}-----"
    r"|(?:(?:\s|\\n)+(?:[\w+/=]{16,}|(?:Proc-Type|DEK-Info): \S+))*)"  # A key that was cut short.
)
KNOWN_SHAPE = r"""(?x)(?:(?<![A-Za-z0-9])|(?<=\\[nt]))(?:
      sk-(?:ant|proj|or|lf|svcacct|admin|live|test)-[\w-]{8,} | sk-(?=[a-z-]{0,80}[A-Z0-9])[\w-]{20,}
    | [sr]k_(?:live|test)_\w{10,} | whsec_\w{16,} | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{16,}
    | x(?:ox[a-z]|app)-[\w-]{10,} | A[KS]IA[A-Z0-9]{16}(?![A-Z0-9])
    | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}
    | (?:npm|hf|gsk|dop_v1|shpat|lin_api)_[A-Za-z0-9]{28,} | xai-[A-Za-z0-9]{30,} | pypi-Ag[\w-]{30,}
    | hvs\.[\w-]{20,} | SG\.[\w-]{16,99}\.[\w-]{16,} | AGE-SECRET-KEY-\w{20,} | eyJ[\w-]{8,999}\.eyJ[\w-]{4,}\.[\w-]*
    | \d{8,10}:AA[\w-]{30,} | hooks\.slack\.com/services/[\w/]{20,} | discord\.com/api/webhooks/[\w/-]{20,}
)"""
HYPHENATED_WORDS = r"[a-z]{2,6}(?:[-_](?:[a-z]{1,12}|v?\d{1,4})){2,}"  # As in sk-learn-pipeline-2 or xoxb-style-token.
TELLING_NAME = r"(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private)[_-]?key)"
# In each of these, the first group stays and the rest is the secret.
BY_POSITION = (
    r"(://[^\s:/@]{0,99}:)(?!\d{1,5}/)\S{1,300}(?=@)",
    r"(https?://)[\w-]{20,300}(?=@)",
    r"(?i)(authorization\\?[\"']?\s?[:=]\s?\\?[\"']?(?:bearer|basic|token) )[\w.~+/=-]{6,}",
    r"(?i)(bearer )(?=[a-z._-]{0,99}\d)[\w.~+/=-]{12,}",
    r"(curl [^\n]{0,300}?(?:-u|--user)[ =]?[\"']?[^\s:]{1,99}:)[^\s\"'$]+",
    r"((?:mysql\w{0,9} [^\n]{0,200}?(?<= )-p|sshpass -p ?)[\"']?)[^\s\"'$]+",
    r"(?i)(--(?:password|passwd|passphrase|token|secret|api-key) [\"']?)[^\s\"'$<-][^\s\"']{3,}",
    r"(?i)((?:set-)?cookie: ?)[\w.-]{1,99}=[^\n\"']{8,}",
    r"(?i)((?:docker|podman|helm registry) login [^\n]{0,200}?(?<= )-p ?[\"']?)[^\s\"'$]+",
    r"(?i)((?:identified by|(?:with|encrypted|login|(?:user|role) \S{1,99}) password) N?\\?')[^'\n]{1,300}(?=')",
    r"(?i)(<(?:\w{0,30}(?:password|secret|token|api_?key))>)[^\s<$]{1,4000}(?=</)",
    r"(?i)(;\s?pwd=)(?!/)[^\s;\"'$]+",
    r"((?:\\?\"auth\\?\"|\b_auth|client-key-data) ?[:=] ?\\?\"?)[A-Za-z0-9+/=]{16,}",
    r"(name: \w{0,40}(?:PASSWORD|SECRET|TOKEN|API_KEY)(?:\s|\\n){1,40}value: \\?[\"']?)[^\s\"'$\\]+",
    r"((?:redis-cli [^\n]{0,200}?(?<= )(?:-a|--pass)|(?:sqlcmd|bcp|isql) [^\n]{0,200}?(?<= )-P) ?[\"']?)[^\s\"'$]+",
    r"((?:mongo\w{0,9}|az login|oc login) [^\n]{0,200}?(?<= )-p [\"']?|(?:\bzip|unzip) -P ?[\"']?)[^\s\"'$-]\S*",
    r"((?:secret|variable) set [^\n]{0,200}?(?<= )(?:--body|-b|--value)[ =][\"']?)[^\s\"'$]+",
    r"(?i)(--[a-z-]{1,30}-(?:password|token|secret|secret-key|api-key) [\"']?)[^\s\"'$<-][^\s\"']{3,}",
    rf"(?i)(\b(?:set|setx|setenv) \S{{0,40}}{TELLING_NAME} [\"']?)(?=\S{{0,99}}\d)[^\s\"'$<-][^\s\"']{{7,}}",
    # With only a space after its name, as in .netrc, a Dockerfile or talk, the value must mix letters and digits.
    r"(?i)((?:password|passphrase) )(?=[!-~]{0,99}\d)(?=[!-~]{0,99}[a-z])"
    r"(?!argon2|[-$<\[(`\"'])[\w!@#%^&*+=-]{8,}(?![./]\w|\w)",
    r"(?i)((?:token|secret|(?:api|access)[ _-]?key) )(?=[a-z+/]{0,20}\d)(?=\d{0,20}[a-z])[a-z0-9+/=]{16,}(?![\w.-]\w)",
    r"([?&](?:sig|key|X-Amz-Signature)=)[\w%+/=-]{16,}",
)
NAMED = r"""(?xi)
    (?P<name>pass(?:word|wd|phrase)|(?<=_)(?:pass|pwd|key)|secret|token|credentials?|密码|密钥|令牌
        |(?:api|access|secret|private|account|auth|signing|encryption)[ _-]?key)
    (?P<suffix>_[a-z0-9_]{1,20})?
    (?P<link>
          \??:?[ ][&\w.<>\[\]|?]{1,40}(?:[ ]\|[ ]\w{1,20})?[ ]?=[ ]?(?=\\?["'`])  # With a type: `key: str = "..."`.
        | (?:\\?["'][\])]{0,2}|\*\*)?[ \t]{0,20}(?:=>|:=|[:=：])(?:\*\*)?[ \t]{0,20}
        | \\?["'](?:[\])]{1,2}[ ](?:or|\|\||\?\?)[ ]|,[ ]?(?:default=)?)(?=\\?["'`])  # A lookup's default.
        | [ ](?:\|\||\?\?)[ ](?=\\?["'`])
        | [`*]{0,2}[ ]{0,40}\|[ ]{0,40}  # The next cell of a table.
        | (?:[ ](?:for|of|to)(?:[ ][\w-]{1,30}){1,4}?)?[ ]is:?[ ] | 是[ ]?)
    (?:(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n])){1,4000})
        |(?P<bare>(?:(?!["'`]|,[\s"']|&\w{1,30}=)[!-~]){1,4000}))
"""
# Values that only stand for a secret.
PLACEHOLDER = (
    r"\[REDACTED\].*|\$[A-Z_]+|\$[({].*|<.*|\{.*|[*.x]+"
    r"|(?i:true|false|none|null|str|string|required|optional|hashed|yes|no)\W*"
)
CODE = r"=|\$[a-z_]+|[A-Za-z_][A-Za-z_.]*[(\[](?:[A-Za-z_.]*[)\]]\W*)?|[a-z_]+(?:\.[A-Za-z_]+)+;?"


def known_keys(text: str) -> str:
    """The text with MARK in place of each private key, and each key in a shape that its issuer gives it."""
    return re.sub(KNOWN_SHAPE, _hide_key, re.sub(PRIVATE_KEY, _hide_private_key, text), flags=re.ASCII)


def notice(*texts: str) -> str:
    """What to tell the user if known_keys changes these texts; else nothing."""
    count = sum(known_keys(text).count(MARK) - text.count(MARK) for text in texts)
    if count <= 0:
        return ""
    what = (
        "1 value has the shape of a key and was" if count == 1 else f"{count} values have the shape of a key and were"
    )
    return f"{what} saved as {MARK}. Tell the user."


def _hide_private_key(found: re.Match[str]) -> str:
    holds_a_key = re.search(r"[A-Za-z0-9+/=]{16}", found[0])  # Prose may name the first and last lines.
    return MARK if holds_a_key else found[0]


def _hide_key(found: re.Match[str]) -> str:
    return found[0] if re.fullmatch(HYPHENATED_WORDS, found[0]) else MARK


def secrets(text: str) -> str:
    """The text with MARK in place of each secret."""
    text = re.sub(KNOWN_SHAPE, MARK, re.sub(PRIVATE_KEY, MARK, text), flags=re.ASCII)
    for pattern in BY_POSITION:
        text = re.sub(pattern, rf"\1{MARK}", text)
    return re.sub(NAMED, _hide_named, text)


def cut(text: str, most: int) -> str:
    """The start of a text. A word that the cut would split is left out: half a secret is hard to recognise."""
    return text if len(text) <= most else text[:most].rstrip(WORD_CHARACTERS).rstrip() + "…"


def start(text: str, most: int) -> str:
    """The redacted start of a text, however long that is."""
    return cut(secrets(cut(text, most + 200)), most)


def _hide_named(found: re.Match[str]) -> str:
    if not _is_secret(found):
        # What follows a harmless name may hold a name of its own, as in `token:password=...`.
        value = found["quoted"] or found["bare"]
        return found[0] if len(value) > 300 else found[0][: -len(value)] + re.sub(NAMED, _hide_named, value)
    return f"{found['name']}{found['link']}{found['quote'] or ''}{MARK}"


def _is_secret(found: re.Match[str]) -> bool:
    name, value = found["name"], found["quoted"] or found["bare"]
    if re.fullmatch(PLACEHOLDER, value) or (found["bare"] and re.fullmatch(CODE, value)):
        return False
    word = value.rstrip(".;:!?)")
    random_looking = bool(re.search(r"\d|[a-z][A-Z]|[!@#$%^&+=]", word))
    is_only_beside_it = re.search(r"[,|]| (?:for|of|to) ", found["link"]) and not re.search(r"=|\|\|", found["link"])
    if is_only_beside_it:  # As in a list of names, or a table of descriptions.
        return len(word) >= 8 and " " not in word and bool(re.search(r"\d", word) and re.search(r"[a-zA-Z]", word))
    if found["suffix"]:  # As in TOKEN_PROD, but also in TOKEN_URL and PASSWORD_MIN_LENGTH.
        return len(word) >= 12 and random_looking and not re.match(r"[/~.]|https?:", word)
    if name.lower() == "key":  # Sort keys and cache keys are far more common than secret ones.
        return len(word) >= (8 if name.isupper() else 20) and random_looking
    assigned = found["link"] == "=" or bool(found["quote"] and " is" not in found["link"])
    if name.lower().startswith(("pass", "pwd", "密码")):
        ends_line = found.string[found.end() : found.end() + 1] in ("", "\n") and word == value
        is_whole_field = ends_line and found["link"].strip(" *")[-1] in ":="
        return assigned or bool(found["quote"]) or random_looking or is_whole_field
    return (len(word) >= 6 and assigned) or (len(word) >= 8 and random_looking) or len(word) >= 24
