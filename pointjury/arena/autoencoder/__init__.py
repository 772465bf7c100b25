"""The learned geometry codec: a PointNet autoencoder. Only its training needs PyTorch."""
