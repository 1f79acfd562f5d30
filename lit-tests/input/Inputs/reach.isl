# The elements that a square writes.
writes := [n] -> { S[i, j] -> A[i + j] : 0 <= i, j < n };
# A second comment.
range writes;
