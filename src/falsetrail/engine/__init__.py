"""The one engine behind `protect`, the middleware and the benchmark. Start at `Protector`."""
