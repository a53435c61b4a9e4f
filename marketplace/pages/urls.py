from django.urls import URLPattern

from marketplace.pages import installing_urls, listing_urls

urlpatterns: list[URLPattern] = [*listing_urls.urlpatterns, *installing_urls.urlpatterns]
