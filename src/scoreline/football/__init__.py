"""Football models: Gaussian team strengths, two log goal rates per match, and a score family."""
