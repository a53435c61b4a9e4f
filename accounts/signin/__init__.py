"""How django-allauth is fitted to Fernery: its adapters, forms, mails and events."""
