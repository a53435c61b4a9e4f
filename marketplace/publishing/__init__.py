"""From what a person has marked, through a preview and the scan, to a release."""
