"""The model APIs: OpenAI Chat, OpenAI Responses, Anthropic Messages and Gemini."""
