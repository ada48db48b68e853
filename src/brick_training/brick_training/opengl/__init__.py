"""The fast renderer: each view of a part is stored as layers, which training lights afresh at every use."""
