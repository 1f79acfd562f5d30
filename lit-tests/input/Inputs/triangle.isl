# The lower half of a square.
domain: "[n] -> { S[i, j] : 0 <= j <= i < n }"
child:
  schedule: "[{ S[i, j] -> [(j)] }, { S[i, j] -> [(i)] }]"
