"""The screen, the encoder, the heads and the folder that holds them."""
