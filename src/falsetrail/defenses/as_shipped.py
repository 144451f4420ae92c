"""`protect` as owners get it by default: the three contact details, and not all eight fields."""

from falsetrail.defenses.shield import Shield
from falsetrail.details import CONTACT_CATEGORIES

CLOAK_CONTACTS = Shield(fields=CONTACT_CATEGORIES)
REVEAL_CONTACTS = Shield(level="reveal", fields=CONTACT_CATEGORIES)
