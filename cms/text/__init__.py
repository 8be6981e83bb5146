"""Pure functions on text, standard library only: sync and the hook must agree on them."""
