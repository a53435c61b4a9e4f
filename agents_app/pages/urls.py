from django.urls import URLPattern

from agents_app.pages import agent_urls, wire_urls
from agents_app.pages.chat import views as chat

urlpatterns: list[URLPattern] = [*agent_urls.urlpatterns, *wire_urls.urlpatterns, *chat.urlpatterns]
