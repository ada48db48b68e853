"""The preset `paper`: one Mask R-CNN with a class for each pair of part and colour."""
