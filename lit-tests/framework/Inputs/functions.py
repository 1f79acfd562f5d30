"""Prints as many small functions as the argument says."""

import sys

for index in range(int(sys.argv[1])):
    print(f"""func.func @f{index}(%x: i32) -> (i32, i32) {{
  %two = arith.constant 2 : i32
  %own = arith.constant {index} : i32
  %sum = t.add %own, %two : i32
  %y = fault.make "fine" %x
  %z = arith.muli %y, %two : i32
  return %z, %sum : i32, i32
}}""")
