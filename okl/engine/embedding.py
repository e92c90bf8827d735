"""To be deleted, with `HOPELESS` and `distil`'s second parameter, once the pipeline stops naming them."""


def load_embedder() -> None:
    return None
