"""The topic trees: building them, labelling them and walking them."""
