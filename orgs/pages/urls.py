from orgs.pages import structure_urls

urlpatterns = [*structure_urls.urlpatterns]
