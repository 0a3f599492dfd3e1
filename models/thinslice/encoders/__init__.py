"""Frozen encoders, and the runtimes that run them.

The default recipe reads a shot's scene only once, since from frame to frame the face moves a score
more than three times as much as the scene does. It reads words in English only: the multilingual
MiniLM adds no more accuracy, and its tokeniser takes 0.3 GB and most of a second at each start.
"""
