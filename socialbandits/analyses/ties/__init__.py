"""Infers who follows whom from people's choices and their own rewards."""
