"""Cases made of documents, and the distortions under which a model is shown them."""
