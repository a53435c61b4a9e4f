from django.urls import include, path

from accounts.pages import keys, signin
from core.pages import NavEntry, Panel, navigation, panels

urlpatterns = [
    path("setup/<str:token>/", signin.set_up_owner, name="set_up_owner"),
    path("accounts/", include("accounts.pages.signin_urls")),
    path("app/keys/", keys.key_list, name="keys"),
    path("app/keys/new/", keys.new_key, name="key_new"),
    path("app/keys/<str:uid>/rotate/", keys.rotate_key, name="key_rotate"),
    path("app/keys/<str:uid>/revoke/", keys.revoke_key, name="key_revoke"),
]

navigation.add(NavEntry(label="Keys", icon="key-round", route="keys", section="Connect", order=700))
panels.add(Panel(template="keys/panel.html", context=keys.keys_panel, order=700))
