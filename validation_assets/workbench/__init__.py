"""The browser front door. It builds ordinary cases and starts the ordinary pipeline."""
