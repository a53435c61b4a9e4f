"""National tax and identity numbers, checked by python-stdnum.

Those with a shape of their own are found anywhere. Those that are just digits are found after a
word that names them, as one in ten of all numbers would pass their check.
"""

import re
from collections.abc import Iterator
from importlib import import_module

from marketplace.scan.context import opens_with_date_or_address, words
from marketplace.scan.findings import Span

_VAT_PREFIXES = (
    "AT|BE|BG|CY|CZ|DE|DK|EE|EL|ES|FI|FR|GB|HR|HU|IE|IT|LT|LU|LV|MT|NL|NO|PL|PT|RO|SE|SI|SK|XI"
)
# By the name of the module that checks them.
_SHAPES = {
    "it.codicefiscale": r"[A-Z]{3}[ -]?[A-Z]{3}[ -]?[\dL-V]{2}[ -]?[A-T][ -]?[\dL-V]{2}[ -]?"
    r"[A-Z][\dL-V]{3}[ -]?[A-Z]",
    # "at 12345678" and "be 0123456749" are words before numbers.
    "vatin": rf"(?:(?-i:(?:{_VAT_PREFIXES})[ -])|{_VAT_PREFIXES})[A-Z]{{0,2}} ?"
    r"\d(?:[ .-]?\d){6,11}(?:[ .]?B\d\d|[A-Z]{1,2}| ?MVA)?",
    "ch.uid": r"CHE[ -]?\d{3}[ .]?\d{3}[ .]?\d{3}",
    "ch.ssn": r"756[ .]\d{4}[ .]\d{4}[ .]\d\d",
    "es.nif": r"(?:\d{8}|\d\d\.\d{3}\.\d{3}|[XYZ]-?\d{7})-?[A-Z]",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "br.cnpj": r"\d\d\.\d{3}\.\d{3}/\d{4}-\d\d",
    "us.ssn": r"\d{3}-\d\d-\d{4}",
    "us.itin": r"9\d\d-\d\d-\d{4}",
    "fr.nir": r"[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d",
    "be.nn": r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d",
    "fi.hetu": r"\d{6}[-+A]\d{3}[\dA-Y]",
    "se.personnummer": r"(?:19|20)?\d{6}-\d{4}",
    "in_.pan": r"(?-i:[A-Z]{5}\d{4}[A-Z])",
    "in_.gstin": r"\d\d[A-Z]{5}\d{4}[A-Z]\wZ\w",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}\w\d",
    "cn.ric": r"\d{6}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]",
    "cl.rut": r"\d{1,2}\.\d{3}\.\d{3}-[\dK]",
    "ar.cuit": r"[23]\d-\d{8}-\d",
}
_NAMES = {
    "ssn|social security|itin": "us.ssn us.itin fr.nir",
    "f?ein|employer identification": "us.ein",
    "sin|social insurance": "ca.sin",
    "utr|taxpayer reference": "gb.utr",
    r"steuer\w{0,24}|idnr|st\.?-?nr|ust-?id\w{0,2}": "de.idnr de.stnr de.vat at.tin",
    r"(?:partita|p\.?) ?iva|codice fiscale": "it.iva",
    "siren|siret|num[eé]ro fiscal|spi": "fr.siren fr.siret fr.nif",
    "nif|cif|dni|nie|contribuinte": "es.nif pt.nif",
    "bsn|burgerservicenummer": "nl.bsn",
    "pesel|nip": "pl.pesel pl.nip",
    "cpf|cnpj": "br.cpf br.cnpj",
    "tfn|abn|tax file": "au.tfn au.abn",
    "ird": "nz.ird",
    "pps ?n?": "ie.pps",
    "aadhaa?r|pan": "in_.aadhaar in_.pan",
    "(?-i:RFC)": "mx.rfc",
    "personnummer|f[oø]dselsnummer|cpr": "se.personnummer no.fodselsnummer dk.cpr",
    "инн|inn": "ru.inn",
    "tckn|kimlik|vkn": "tr.tckimlik tr.vkn",
    "マイナンバ-|個人番号|法人番号": "jp.in_ jp.cn",
}
_NAMES[r"(?:tax(?:payer)?|fiscal|vat)[ _-]?(?:id\w{0,12}|code|number|no|reg\w{0,9})|vat|tin"] = (
    " ".join([*_NAMES.values(), "gb.vat"])
)
_BEFORE, _AFTER = r"(?<![A-Za-z0-9])(?<!\d[-.])", r"(?![A-Za-z0-9]|[-.]\d)"
_SHAPED = {
    name: re.compile(f"{_BEFORE}(?=({each}){_AFTER})", re.I) for name, each in _SHAPES.items()
}
_NAMED = [(words(names), modules.split()) for names, modules in _NAMES.items()]
# Britain's National Insurance number has no check digit, and so no module.
_NINO = re.compile(
    rf"{_BEFORE}(?!BG|GB|KN|NK|NT|TN|ZZ)(?:[A-CEGHJ-PR-TW-Z]{{2}}(?: ?\d\d){{3}} ?[A-D]"
    rf"|[g-hj-pr-tw-z][a-ceghj-pr-tw-z]\d{{6}}[a-d]){_AFTER}"
)
_CODE = re.compile(rf"{_BEFORE}[A-Za-z]{{0,5}}\d[A-Za-z0-9]*+(?:[ ./-]\d[A-Za-z0-9]*+){{0,6}}")
_REACH = 32
_LONGEST = 24
_SHORTEST = 8


def find_tax_codes(text: str) -> Iterator[Span]:
    if not re.search(r"\d", text):
        return
    yield from (found.span() for found in _NINO.finditer(text))
    for module, shape in _SHAPED.items():
        for found in shape.finditer(text):
            yield from _valid_start(found[1], found.start(), [module], module == "vatin")
    for name, modules in _NAMED:
        for cue in name.finditer(text):
            code = _CODE.search(text, cue.end(), cue.end() + _REACH + _LONGEST)
            is_near = code and code.start() <= cue.end() + _REACH
            if code and is_near and not opens_with_date_or_address(code[0]):
                yield from _valid_start(code[0], code.start(), modules, True)


def _valid_start(code: str, start: int, modules: list[str], may_go_on: bool) -> Iterator[Span]:
    """The code, or what is left of it without the other figures that follow it."""
    while len(compact := re.sub(r"[ ./-]", "", code).upper()) >= _SHORTEST:
        for module in modules:
            # The sign in a Finnish code tells the century.
            if import_module(f"stdnum.{module}").is_valid(code if module == "fi.hetu" else compact):
                yield start, start + len(code)
                return
        code = code.rpartition(" ")[0] if may_go_on else ""
