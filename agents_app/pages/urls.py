from django.urls import URLPattern

from agents_app.pages import agent_urls

urlpatterns: list[URLPattern] = [*agent_urls.urlpatterns]
