"""What a person sees: wording, the report, its figures, and the exports."""
