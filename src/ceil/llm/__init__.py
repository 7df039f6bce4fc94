"""Language models behind OpenAI-compatible servers, which only the user can point to."""
