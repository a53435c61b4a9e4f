from allauth.account import views as allauth
from django.urls import path

from accounts.pages import keys, signin
from core.pages import NavEntry, Panel, Tab, account_tabs, navigation, panels

# allauth's other views depend on e-mail, which a server may not have.
urlpatterns = [
    path("", signin.home, name="home"),
    path("setup/<str:token>/", signin.set_up_owner, name="set_up_owner"),
    path("accounts/link/<str:token>/", signin.sign_in_by_link, name="sign_in_by_link"),
    path("accounts/login/", signin.LoginView.as_view(), name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/signup/", allauth.signup, name="account_signup"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/change/", allauth.password_change, name="account_change_password"),
    path("accounts/password/set/", allauth.password_set, name="account_set_password"),
    path("app/keys/", keys.key_list, name="keys"),
    path("app/keys/new/", keys.new_key, name="key_new"),
    path("app/keys/<str:uid>/revoke/", keys.revoke_key, name="key_revoke"),
]

navigation.add(NavEntry(label="Keys", icon="key-round", route="keys", section="Connect", order=700))
account_tabs.add(Tab(label="Security", route="account_change_password", order=100))
panels.add(Panel(template="keys/panel.html", context=keys.keys_panel, order=700))
