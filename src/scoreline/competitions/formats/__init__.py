"""Competition rules, presets and bracket structure."""
