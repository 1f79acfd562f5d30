// DataFlowSanitizer's labels would not follow data through a nest, so under it the plugin changes nothing.
// DEFINE: %{clang} = clang -O2 -fsanitize=dataflow -fno-sanitize-ignorelist -I%S/../Inputs -S -emit-llvm %s -o -
// RUN: %{clang} > %t.plain && grep -q divide.dfsan %t.plain
// RUN: %{clang} -fpass-plugin=%plugin | diff - %t.plain
// RUN: %{clang} -fpass-plugin=%plugin -Rpass-missed=skewer 2>&1 > /dev/null | FileCheck %s
// CHECK: remark: left as it is: the function is compiled for DataFlowSanitizer

#include "invisible.h"
