from django.urls import URLPattern

from marketplace.pages import listing_urls

urlpatterns: list[URLPattern] = [*listing_urls.urlpatterns]
