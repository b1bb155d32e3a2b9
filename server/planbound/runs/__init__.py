"""A recorded run as plain calls, and the readers of model APIs, OpenTelemetry and events. Knows no agent."""
