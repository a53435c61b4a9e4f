from django.urls import URLPattern

from skills.pages import draft_urls, skill_urls

urlpatterns: list[URLPattern] = [*draft_urls.urlpatterns, *skill_urls.urlpatterns]
