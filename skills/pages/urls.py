from django.urls import URLPattern

from skills.pages import skill_urls

urlpatterns: list[URLPattern] = [*skill_urls.urlpatterns]
