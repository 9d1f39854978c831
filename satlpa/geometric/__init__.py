"""For your own PyTorch Geometric model: graphs, a data set, a transform and the loss."""
