"""What bergwatch is measured against. The scripts run in environments of their own."""
