"""Fair pictures of a cloud: one camera, one point size rule, two engines, and the files made from them."""
