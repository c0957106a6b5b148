"""The threads that compute what the session asks for."""
