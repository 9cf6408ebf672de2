"""Load tasks and their manifests of known designs."""
