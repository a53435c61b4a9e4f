"""Every address under /accounts/. allauth's are listed one by one, so none comes unasked."""

from allauth.account import views as allauth
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from allauth.mfa.webauthn import views as passkeys
from allauth.socialaccount.providers.github import views as github
from allauth.socialaccount.providers.google import views as google
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.contrib.auth.decorators import login_required
from django.urls import path, re_path
from django.views.generic import RedirectView

from accounts.pages import mailbox, providers, security, signin
from accounts.pages.mailbox import needs_mail
from accounts.pages.providers import through
from core.pages import Tab, account_tabs

_to_account = RedirectView.as_view(pattern_name="account")
_to_sign_in = RedirectView.as_view(pattern_name="account_login")
_OIDC = {"provider_id": "oidc"}

_entrance = [
    path("login/", signin.LoginView.as_view(), name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("signup/", signin.SignupView.as_view(), name="account_signup"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("link/<str:token>/", signin.sign_in_by_link, name="sign_in_by_link"),
    path("invitation/<str:token>/", signin.sign_up_by_invitation, name="sign_up_by_invitation"),
]
_account = [
    path("security/", security.security, name="account"),
    path("devices/", security.devices, name="devices"),
    path("reauthenticate/", allauth.reauthenticate, name="account_reauthenticate"),
    path("password/change/", allauth.password_change, name="account_change_password"),
    path("password/set/", allauth.password_set, name="account_set_password"),
]
_by_mail = [
    path("email/", needs_mail(mailbox.AddressView.as_view()), name="account_email"),
    path(
        "confirm-email/",
        needs_mail(allauth.email_verification_sent),
        name="account_email_verification_sent",
    ),
    path(
        "confirm-email/<str:key>/",
        needs_mail(mailbox.ConfirmView.as_view()),
        name="account_confirm_email",
    ),
    path("password/reset/", needs_mail(allauth.password_reset), name="account_reset_password"),
    path(
        "password/reset/done/",
        needs_mail(allauth.password_reset_done),
        name="account_reset_password_done",
    ),
    path("password/reset/key/done/", _to_sign_in, name="account_reset_password_from_key_done"),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        needs_mail(allauth.password_reset_from_key),
        name="account_reset_password_from_key",
    ),
]
_second_factors = [
    path("2fa/", _to_account, name="mfa_index"),
    path("2fa/authenticate/", mfa.authenticate, name="mfa_authenticate"),
    path("2fa/reauthenticate/", mfa.reauthenticate, name="mfa_reauthenticate"),
    path("2fa/app/add/", login_required(totp.activate_totp), name="mfa_activate_totp"),
    path("2fa/app/remove/", totp.deactivate_totp, name="mfa_deactivate_totp"),
    path("2fa/codes/", codes.view_recovery_codes, name="mfa_view_recovery_codes"),
    path(
        "2fa/codes/new/",
        login_required(codes.generate_recovery_codes),
        name="mfa_generate_recovery_codes",
    ),
    path("2fa/codes/download/", codes.download_recovery_codes, name="mfa_download_recovery_codes"),
    path("passkeys/", _to_account, name="mfa_list_webauthn"),
    path("passkeys/login/", signin.PasskeyLoginView.as_view(), name="mfa_login_webauthn"),
    path(
        "passkeys/reauthenticate/",
        passkeys.reauthenticate_webauthn,
        name="mfa_reauthenticate_webauthn",
    ),
    path("passkeys/add/", login_required(passkeys.add_webauthn), name="mfa_add_webauthn"),
    path("passkeys/<int:pk>/", login_required(passkeys.edit_webauthn), name="mfa_edit_webauthn"),
    path(
        "passkeys/<int:pk>/remove/",
        login_required(passkeys.remove_webauthn),
        name="mfa_remove_webauthn",
    ),
]
_providers = [
    path("providers/", providers.DisconnectView.as_view(), name="socialaccount_connections"),
    path("providers/cancelled/", _to_sign_in, name="socialaccount_login_cancelled"),
    path("github/login/", through("github", github.oauth2_login), name="github_login"),
    path(
        "github/login/callback/", through("github", github.oauth2_callback), name="github_callback"
    ),
    path("google/login/", through("google", google.oauth2_login), name="google_login"),
    path(
        "google/login/callback/", through("google", google.oauth2_callback), name="google_callback"
    ),
    path("oidc/login/", through("oidc", oidc.login), _OIDC, name="oidc_login"),
    path(
        "oidc/login/callback/",
        through("oidc", oidc.callback),
        _OIDC,
        name="openid_connect_callback",
    ),
]
urlpatterns = [*_entrance, *_account, *_by_mail, *_second_factors, *_providers]

account_tabs.add(
    Tab(label="Security", route="account", order=100),
    Tab(label="Devices", route="devices", order=200),
)
