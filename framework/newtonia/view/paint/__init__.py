"""The list of shapes that makes a frame, and the two painters that turn it into pixels."""
