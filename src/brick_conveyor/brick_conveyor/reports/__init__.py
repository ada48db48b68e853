"""What a ledger adds up to: counts, shop lists, and a kit's missing parts."""
