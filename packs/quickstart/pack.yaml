description: A first look at Assay.
