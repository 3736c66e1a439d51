"""The LLM gateway: prompts, the call, its cache, limits and cost."""
