// RUN: not skewer-opt %testing %s --split-input-file --skewer-convert 2>&1 | FileCheck %s

func.func @illegal(%x: !fixed.number<8>) {
  // CHECK: :[[@LINE+1]]:8: error: 'fixed.root' op has no lowering that applies
  %r = fixed.root %x : !fixed.number<8>
  return
}

// -----
// CHECK: error: {{.*}}!fixed.number<98>{{.*}} could not be lowered
func.func private @grows_for_ever(!fixed.number<98>)

// -----
// CHECK: error: the lowering of !fixed.number<99> in plugin 'skewer-testing' panicked: too fine
// CHECK: error: {{.*}}!fixed.number<99>{{.*}} could not be lowered
func.func private @panics(!fixed.number<99>)
