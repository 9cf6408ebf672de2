"""One small `Model` protocol and its back ends. Start from `registry.open_model`."""
