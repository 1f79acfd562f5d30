# Each step reads what the one before it wrote.
sink: "[n] -> { S[i] -> A[i - 1] : 0 <= i < n }"
must_source: "[n] -> { S[i] -> A[i] : 0 <= i < n }"
schedule_map: "{ S[i] -> [i] }"
