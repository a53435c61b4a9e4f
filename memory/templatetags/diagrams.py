"""`{% load diagrams %}`, then `{{ memory.text|figures }}`."""

from django import template

from memory.pages.diagrams import figures_of

register = template.Library()
register.filter("figures", figures_of)
