"""The learning algorithms, and the loop that runs one and counts its queries."""
