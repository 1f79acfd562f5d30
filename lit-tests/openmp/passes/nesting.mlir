// RUN: skewer-opt %s --split-input-file --skewer-lower-omp --verify-diagnostics
// RUN: skewer-opt %s --split-input-file --skewer-check-omp --verify-diagnostics

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.wsloop' is here}}
  omp.wsloop {
    omp.loop_nest (%i1) : i32 = (%n) to (%n) step (%n) {
      // expected-error @below {{'omp.wsloop' cannot be nested in this 'omp.wsloop': not every thread}}
      omp.wsloop {
        omp.loop_nest (%i3) : i32 = (%n) to (%n) step (%n) {
          omp.yield
        }
      }
      omp.yield
    }
  }
  return
}

// -----

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.single' is here}}
  omp.single {
    // expected-error @below {{'omp.barrier' cannot be nested in this 'omp.single': not every thread}}
    omp.barrier
    omp.terminator
  }
  return
}

// -----

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.task' is here}}
  omp.task {
    // expected-error @below {{'omp.single' cannot be nested in this 'omp.task': not every thread}}
    omp.single {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.master' is here}}
  omp.master {
    // expected-error @below {{'omp.barrier' cannot be nested in this 'omp.master': not every thread}}
    omp.barrier
    omp.terminator
  }
  return
}

// -----

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.wsloop' is here}}
  omp.wsloop {
    omp.loop_nest (%i1) : i32 = (%n) to (%n) step (%n) {
      // expected-error @below {{'omp.masked' cannot be nested in this 'omp.wsloop': the chosen thread}}
      omp.masked {
        omp.terminator
      }
      omp.yield
    }
  }
  return
}

// -----

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.critical' is here}}
  omp.critical {
    // expected-error @below {{'omp.critical' cannot be nested in this 'omp.critical': the thread would wait}}
    omp.critical {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.critical' is here}}
  omp.critical {
    // expected-error @below {{'omp.ordered.region' cannot be nested in this 'omp.critical': the earlier iterations}}
    omp.ordered.region {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.parallel' is here}}
  omp.parallel {
    // expected-error @below {{'omp.ordered.region' cannot be nested in this 'omp.parallel': it needs a worksharing loop}}
    omp.ordered.region {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// -----

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.simd' is here}}
  omp.simd {
    omp.loop_nest (%i1) : i32 = (%n) to (%n) step (%n) {
      // expected-error @below {{'omp.parallel' cannot be nested in this 'omp.simd': a simd loop holds only}}
      omp.parallel {
        omp.terminator
      }
      omp.yield
    }
  }
  return
}

// -----

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.teams' is here}}
  omp.teams {
    // expected-error @below {{'omp.taskwait' cannot be nested in this 'omp.teams': a league holds only}}
    omp.taskwait
    omp.terminator
  }
  return
}

// -----

func.func @test(%n: i32) {
  // expected-note @below {{the enclosing 'omp.single' is here}}
  omp.single {
    // expected-error @below {{'omp.distribute' cannot be nested in this 'omp.single': it must stand directly in a league}}
    omp.distribute {
      omp.loop_nest (%i2) : i32 = (%n) to (%n) step (%n) {
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// -----

// A new team starts afresh, and a lock of another name may be taken.
omp.critical.declare @other
func.func @legal() {
  omp.critical {
    omp.parallel {
      omp.barrier
      omp.critical(@other) {
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}
