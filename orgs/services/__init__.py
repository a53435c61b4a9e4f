"""Every change to an organisation, each in one transaction."""
