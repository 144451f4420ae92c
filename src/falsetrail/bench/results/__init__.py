"""From stored records to figures. No model is asked."""
