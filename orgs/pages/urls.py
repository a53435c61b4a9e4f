from orgs.claims.pages import urls as claims_urls
from orgs.pages import structure_urls

urlpatterns = [*claims_urls.urlpatterns, *structure_urls.urlpatterns]
