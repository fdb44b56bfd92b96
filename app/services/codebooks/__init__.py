"""Building and changing a campaign's codebook and questionnaire."""
