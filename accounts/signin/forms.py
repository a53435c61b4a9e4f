"""An address that an account only asked for is nobody's: it neither blocks nor receives resets."""

from allauth.account import forms
from allauth.account.models import EmailAddress
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest, HttpResponse

from accounts.models import User
from accounts.services.addresses import drop_claims_to


class SignupForm(forms.SignupForm):
    def validate_unique_email(self, value: str) -> str:
        drop_claims_to(value)
        return super().validate_unique_email(value)

    def try_save(self, request: HttpRequest) -> tuple[User | None, HttpResponse | None]:
        if self.account_already_exists:
            # A quicker answer would tell that the address has an account.
            make_password(self.cleaned_data["password1"])
        return super().try_save(request)


class ResetPasswordForm(forms.ResetPasswordForm):
    def clean_email(self) -> str:
        address = super().clean_email().lower()
        self.users = list(User.objects.filter(email=address, is_active=True))
        return address


class ChangeAddressForm(forms.AddEmailForm):
    def save(self, request: HttpRequest) -> EmailAddress:
        # allauth's would also drop the present address, if that was never confirmed.
        EmailAddress.objects.filter(user=self.user).exclude(email=self.user.email).delete()
        address = self.cleaned_data["email"]
        return EmailAddress.objects.add_email(request, self.user, address, confirm=True)
