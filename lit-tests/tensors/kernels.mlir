// Structured ops are fused into kernels, and give what the loops as written give.
// RUN: %check-execution
// RUN: %check-execution --relaxed-math --threads=3
// RUN: skewer run %s --backend=llvm | FileCheck %s
// RUN: skewer build %s --emit=obj -o %t.o --backend=llvm --target=x86_64 --cpu=x86-64-v3 --relaxed-math --remarks 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: skewer-opt %s --skewer-prepare='kernels l2-bytes=8192' | FileCheck %s --check-prefix=IR

// Small whole numbers, which no order of summing rounds.
func.func private @numbers(%count: index) -> tensor<?xf32> attributes {no_inline} {
  %c7 = arith.constant 7 : index
  %three = arith.constant 3.0 : f32
  %all = tensor.generate %count {
  ^bb0(%i: index):
    %square = arith.muli %i, %i : index
    %digit = arith.remui %square, %c7 : index
    %word = arith.index_cast %digit : index to i32
    %float = arith.sitofp %word : i32 to f32
    %centred = arith.subf %float, %three : f32
    tensor.yield %centred : f32
  } : tensor<?xf32>
  return %all : tensor<?xf32>
}

func.func private @checksum(%all: tensor<?xf32>) -> i64 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %factor = arith.constant 31 : i64
  %count = tensor.dim %all, %c0 : tensor<?xf32>
  %sum = scf.for %i = %c0 to %count step %c1 iter_args(%so_far = %zero) -> i64 {
    %element = tensor.extract %all[%i] : tensor<?xf32>
    %rounded = math.roundeven %element : f32
    %whole = arith.fptosi %rounded : f32 to i64
    %scaled = arith.muli %so_far, %factor : i64
    %next = arith.addi %scaled, %whole : i64
    scf.yield %next : i64
  }
  return %sum : i64
}

// The weights are computed from constants, and so only once. The transpose, the fill and the ReLU cost no pass of their
// own, both layers are one function, and the tensor between them lies in the arena.
// REMARK: remark: a kernel{{.*}}: 40x40 in tiles
// REMARK: remark: a kernel{{.*}}x40 sums of 40 in tiles
// IR-LABEL: func.func private @layers
// IR: memref.get_global @prepared
// IR: scf.if
// IR-NEXT: func.call @kernel
// IR: memref.get_global @arena
// IR: call @[[LAYER:kernel.[0-9]+]](
// IR: call @[[LAYER]](
// IR-NOT: scf.for
// IR: return
func.func private @layers(%x: tensor<50x40xf32>) -> tensor<50x40xf32> attributes {no_inline} {
  %zero = arith.constant 0.0 : f32
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %weights = tensor.generate {
  ^bb0(%i: index, %j: index):
    %mixed = arith.xori %i, %j : index
    %sum = arith.addi %mixed, %i : index
    %digit = arith.remui %sum, %c3 : index
    %word = arith.index_cast %digit : index to i32
    %centred = arith.subi %word, %one : i32
    %float = arith.sitofp %centred : i32 to f32
    tensor.yield %float : f32
  } : tensor<40x40xf32>
  %square = tensor.empty() : tensor<40x40xf32>
  %turned = linalg.transpose ins(%weights : tensor<40x40xf32>) outs(%square : tensor<40x40xf32>) permutation = [1, 0]
  %empty = tensor.empty() : tensor<50x40xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<50x40xf32>) -> tensor<50x40xf32>
  %first = linalg.matmul ins(%x, %turned : tensor<50x40xf32>, tensor<40x40xf32>) outs(%zeros : tensor<50x40xf32>) -> tensor<50x40xf32>
  %hidden = arith.maximumf %first, %zeros : tensor<50x40xf32>
  %second = linalg.matmul ins(%hidden, %turned : tensor<50x40xf32>, tensor<40x40xf32>) outs(%zeros : tensor<50x40xf32>) -> tensor<50x40xf32>
  %y = arith.maximumf %second, %zeros : tensor<50x40xf32>
  return %y : tensor<50x40xf32>
}

// A row stays in cache through all of a softmax, and a mask of -inf gives zeros under relaxed math too.
// REMARK: remark: a kernel on threads, for each of {{[0-9]+}} slabs: {{.*}}sums of 100{{.*}}sums of 100
func.func private @masked(%x: tensor<64x100xf32>) -> tensor<64x100xf32> attributes {no_inline} {
  %zero = arith.constant 0.0 : f32
  %never = arith.constant 0xFF800000 : f32
  %empty = tensor.empty() : tensor<64x100xf32>
  %scores = linalg.map ins(%x : tensor<64x100xf32>) outs(%empty : tensor<64x100xf32>) (%element: f32, %unused: f32) {
    %is_kept = arith.cmpf ogt, %element, %zero : f32
    %mask = arith.select %is_kept, %zero, %never : f32
    %score = arith.addf %element, %mask : f32
    linalg.yield %score : f32
  }
  %shares = linalg.softmax dimension(1) ins(%scores : tensor<64x100xf32>) outs(%empty : tensor<64x100xf32>) -> tensor<64x100xf32>
  %scale = arith.constant dense<812.0> : tensor<64x100xf32>
  %y = arith.mulf %shares, %scale : tensor<64x100xf32>
  return %y : tensor<64x100xf32>
}

// The first convolution writes its channels last, straight into the padded tensor, where the residual also finds them.
// REMARK: remark: a kernel{{.*}}: 7x7x16 sums of {{.*}} vectors of 8 along the 16
// REMARK: remark: a kernel{{.*}}sums of 3x3x16 {{.*}} vectors of 8 along the 16
func.func private @residual(%x: tensor<1x16x9x9xf32>, %w: tensor<16x16x3x3xf32>) -> tensor<1x16x7x7xf32> attributes {no_inline} {
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : tensor<1x16x7x7xf32>
  %first = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x16x9x9xf32>, tensor<16x16x3x3xf32>) outs(%zeros : tensor<1x16x7x7xf32>) -> tensor<1x16x7x7xf32>
  %padded = tensor.pad %first low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x16x7x7xf32> to tensor<1x16x9x9xf32>
  %second = linalg.conv_2d_nchw_fchw ins(%padded, %w : tensor<1x16x9x9xf32>, tensor<16x16x3x3xf32>) outs(%zeros : tensor<1x16x7x7xf32>) -> tensor<1x16x7x7xf32>
  %y = arith.addf %first, %second : tensor<1x16x7x7xf32>
  return %y : tensor<1x16x7x7xf32>
}

// A long sum is done in chunks, whatever its sizes turn out to be.
func.func private @product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %rows = tensor.dim %a, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %b, %c1 : tensor<?x?xf32>
  %ones = tensor.splat %one[%rows, %columns] : tensor<?x?xf32>
  %c = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%ones : tensor<?x?xf32>) -> tensor<?x?xf32>
  %two = arith.constant 2 : i32
  %twos = tensor.splat %two[%rows, %columns] : tensor<?x?xi32>
  %squares = math.fpowi %c, %twos : tensor<?x?xf32>, tensor<?x?xi32>
  return %squares : tensor<?x?xf32>
}

func.func private @show_product(%m: index, %n: index, %k: index) attributes {no_inline} {
  %left_count = arith.muli %m, %k : index
  %right_count = arith.muli %k, %n : index
  %left = call @numbers(%left_count) : (index) -> tensor<?xf32>
  %right = call @numbers(%right_count) : (index) -> tensor<?xf32>
  %a = tensor.expand_shape %left [[0, 1]] output_shape [%m, %k] : tensor<?xf32> into tensor<?x?xf32>
  %b = tensor.expand_shape %right [[0, 1]] output_shape [%k, %n] : tensor<?xf32> into tensor<?x?xf32>
  %c = call @product(%a, %b) : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %flat = tensor.collapse_shape %c [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %sum = call @checksum(%flat) : (tensor<?xf32>) -> i64
  vector.print %sum : i64
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %zero = arith.constant 0 : i64
  %count = arith.constant 6400 : index
  %all = call @numbers(%count) : (index) -> tensor<?xf32>

  // Threads call at once, each with another input, and find the arena taken and the weights half prepared.
  %total = scf.parallel (%start) = (%c0) to (%c40) step (%c1) init (%zero) -> i64 {
    %part = tensor.extract_slice %all[%start] [2000] [1] : tensor<?xf32> to tensor<2000xf32>
    %x = tensor.expand_shape %part [[0, 1]] output_shape [50, 40] : tensor<2000xf32> into tensor<50x40xf32>
    %y = func.call @layers(%x) : (tensor<50x40xf32>) -> tensor<50x40xf32>
    %flat = tensor.collapse_shape %y [[0, 1]] : tensor<50x40xf32> into tensor<2000xf32>
    %any = tensor.cast %flat : tensor<2000xf32> to tensor<?xf32>
    %sum = func.call @checksum(%any) : (tensor<?xf32>) -> i64
    scf.reduce(%sum : i64) {
    ^bb0(%left: i64, %right: i64):
      %both = arith.addi %left, %right : i64
      scf.reduce.return %both : i64
    }
  }
  // CHECK: {{^}}-2547307211128343129{{$}}
  vector.print %total : i64

  %sized = tensor.cast %all : tensor<?xf32> to tensor<6400xf32>
  %scores = tensor.expand_shape %sized [[0, 1]] output_shape [64, 100] : tensor<6400xf32> into tensor<64x100xf32>
  %shares = call @masked(%scores) : (tensor<64x100xf32>) -> tensor<64x100xf32>
  %flat_shares = tensor.collapse_shape %shares [[0, 1]] : tensor<64x100xf32> into tensor<6400xf32>
  %any_shares = tensor.cast %flat_shares : tensor<6400xf32> to tensor<?xf32>
  %shares_sum = call @checksum(%any_shares) : (tensor<?xf32>) -> i64
  // CHECK-NEXT: {{^}}-1606738041070196160{{$}}
  vector.print %shares_sum : i64

  %pixels = tensor.extract_slice %all[0] [1296] [1] : tensor<?xf32> to tensor<1296xf32>
  %taps = tensor.extract_slice %all[5] [2304] [1] : tensor<?xf32> to tensor<2304xf32>
  %image = tensor.expand_shape %pixels [[0, 1, 2, 3]] output_shape [1, 16, 9, 9] : tensor<1296xf32> into tensor<1x16x9x9xf32>
  %filters = tensor.expand_shape %taps [[0, 1, 2, 3]] output_shape [16, 16, 3, 3] : tensor<2304xf32> into tensor<16x16x3x3xf32>
  %features = call @residual(%image, %filters) : (tensor<1x16x9x9xf32>, tensor<16x16x3x3xf32>) -> tensor<1x16x7x7xf32>
  %flat_features = tensor.collapse_shape %features [[0, 1, 2, 3]] : tensor<1x16x7x7xf32> into tensor<784xf32>
  %any_features = tensor.cast %flat_features : tensor<784xf32> to tensor<?xf32>
  %features_sum = call @checksum(%any_features) : (tensor<?xf32>) -> i64
  // CHECK-NEXT: {{^}}-1422813780804610654{{$}}
  vector.print %features_sum : i64

  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %c150 = arith.constant 150 : index
  %c601 = arith.constant 601 : index
  // CHECK-NEXT: {{^}}-8232431558617066029{{$}}
  call @show_product(%c40, %c150, %c601) : (index, index, index) -> ()
  // CHECK-NEXT: {{^}}5554895037769306558{{$}}
  call @show_product(%c601, %c9, %c40) : (index, index, index) -> ()
  // CHECK-NEXT: {{^}}358460945{{$}}
  call @show_product(%c1, %c3, %c601) : (index, index, index) -> ()
  // CHECK-NEXT: {{^}}439224121219725184{{$}}
  call @show_product(%c3, %c40, %c0) : (index, index, index) -> ()
  return
}
