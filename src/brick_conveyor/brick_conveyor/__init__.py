"""From named parts to bins: routing, scheduling, drivers and the ledger."""
