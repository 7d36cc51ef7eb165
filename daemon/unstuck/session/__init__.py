"""The one door: a message and the time go in; events and the next deadline come out."""
