"""Whether a link is to a video, or to a page that is worth reading for itself."""

import re

from lxml import etree, html

from memory.readers.base import Document

_HEAD_BYTES = 4 * 1024 * 1024
_HTML = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)*"
    rb"<(!doctype\s+html|html|head|body|meta|title|video)\b",
    re.IGNORECASE | re.DOTALL,
)
_NOT_PROSE = (
    *("head", "script", "style", "template", "noscript", "svg", "video", "a", "button", "select"),
    *("nav", "header", "footer", "aside"),
)
# About a paragraph. A page with more to say than that is an article, whatever it embeds.
_CAPTION_CHARS = 400


def is_video_site(url: str) -> bool:
    from yt_dlp.extractor import gen_extractor_classes

    return any(
        site.ie_key() != "Generic" and site.suitable(url) for site in gen_extractor_classes()
    )


def shows_video(document: Document, *, asked: str) -> bool:
    with document.path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not _HTML.match(head):
        return False
    try:
        page = html.document_fromstring(head)
    except etree.LxmlError:
        return False
    kind = page.xpath("string(//meta[@property='og:type']/@content)").lower()
    # A clip that loops or plays without sound is decoration.
    has_player = page.xpath(
        "//meta[starts-with(@property, 'og:video')] | //video[not(@loop or @autoplay and @muted)]"
    )
    etree.strip_elements(page, *_NOT_PROSE, with_tail=False)
    has_prose = len(" ".join(page.text_content().split())) > _CAPTION_CHARS
    if has_player and (kind.startswith("video") or not has_prose):
        return True
    # yt-dlp also claims the articles of many newspapers, for the clips in them.
    if has_prose and kind == "article":
        return False
    return any(is_video_site(url) for url in {asked, document.url or asked})
