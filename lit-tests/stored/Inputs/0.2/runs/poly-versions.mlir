#map = affine_map<(d0, d1, d2)[s0] -> (d0, d1)>
#map1 = affine_map<(d0, d1, d2)[s0] -> (d0, d2)>
#map2 = affine_map<(d0, d1, d2)[s0] -> (d2, d1)>
#map3 = affine_map<(d0, d1)[s0] -> (d0 - 1, d1)>
#map4 = affine_map<(d0, d1)[s0] -> (d0, d1 - 1)>
#map5 = affine_map<(d0, d1)[s0] -> (d0, d1)>
#map6 = affine_map<(d0, d1)[s0] -> (d0 * 3 - d1 * 7)>
#map7 = affine_map<(d0, d1)[s0] -> (d1, d0)>
#map8 = affine_map<(d0, d1) -> (d0 * 3 - d1 * 7)>
module {
  func.func @product(%arg0: index, %arg1: memref<?x?xi32>, %arg2: memref<?x?xi32>, %arg3: memref<?x?xi32>) attributes {no_inline} {
    %c8796093022208 = arith.constant 8796093022208 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c2147483648 = arith.constant 2147483648 : index
    %c1099511627776 = arith.constant 1099511627776 : index
    %c256 = arith.constant 256 : index
    %c6 = arith.constant 6 : index
    %c3840000 = arith.constant 3840000 : index
    %c15 = arith.constant 15 : index
    %c2 = arith.constant 2 : index
    %c159 = arith.constant 159 : index
    %c9 = arith.constant 9 : index
    %c150 = arith.constant 150 : index
    %c10 = arith.constant 10 : index
    %c342 = arith.constant 342 : index
    %c7 = arith.constant 7 : index
    %c4 = arith.constant 4 : index
    %c15360 = arith.constant 15360 : index
    %c8388608 = arith.constant 8388608 : index
    %c6291456 = arith.constant 6291456 : index
    %c16384 = arith.constant 16384 : index
    %c198 = arith.constant 198 : index
    %c14 = arith.constant 14 : index
    %c134217728 = arith.constant 134217728 : index
    %c100663296 = arith.constant 100663296 : index
    %c132 = arith.constant 132 : index
    %c282 = arith.constant 282 : index
    %c248 = arith.constant 248 : index
    %c419328 = arith.constant 419328 : index
    %c1792 = arith.constant 1792 : index
    %c2048 = arith.constant 2048 : index
    %c1280 = arith.constant 1280 : index
    %c1536 = arith.constant 1536 : index
    %c12 = arith.constant 12 : index
    %c130816 = arith.constant 130816 : index
    %c131072 = arith.constant 131072 : index
    %c130560 = arith.constant 130560 : index
    %c320 = arith.constant 320 : index
    %c32 = arith.constant 32 : index
    %c24 = arith.constant 24 : index
    %c5 = arith.constant 5 : index
    %c1024 = arith.constant 1024 : index
    %c25600 = arith.constant 25600 : index
    %c512 = arith.constant 512 : index
    %c524288 = arith.constant 524288 : index
    %c524032 = arith.constant 524032 : index
    %c130304 = arith.constant 130304 : index
    %c23552 = arith.constant 23552 : index
    %c11 = arith.constant 11 : index
    %c171 = arith.constant 171 : index
    %c4096 = arith.constant 4096 : index
    %c192 = arith.constant 192 : index
    %c3379200 = arith.constant 3379200 : index
    %c485 = arith.constant 485 : index
    %c3 = arith.constant 3 : index
    %c768 = arith.constant 768 : index
    %c13 = arith.constant 13 : index
    %c384 = arith.constant 384 : index
    %c19456 = arith.constant 19456 : index
    %c0 = arith.constant 0 : index
    %0 = arith.maxsi %c1, %arg0 : index
    %1 = arith.shli %0, %c8 : index
    %2 = arith.shrui %1, %c8 : index
    %3 = arith.minui %2, %c2147483648 : index
    %4 = arith.shrui %1, %c8 : index
    %5 = arith.minui %4, %c2147483648 : index
    %6 = arith.muli %3, %5 : index
    %7 = arith.minui %6, %c1099511627776 : index
    %8 = arith.shli %7, %c8 : index
    %9 = arith.shrui %8, %c8 : index
    %10 = arith.minui %9, %c2147483648 : index
    %11 = arith.shrui %1, %c8 : index
    %12 = arith.minui %11, %c2147483648 : index
    %13 = arith.muli %10, %12 : index
    %14 = arith.minui %13, %c1099511627776 : index
    %15 = arith.shli %14, %c8 : index
    %16 = arith.cmpi sle, %c8796093022208, %15 : index
    %17 = arith.select %16, %c0, %c256 : index
    %18 = arith.shrsi %17, %c8 : index
    %19 = arith.cmpi ne, %18, %c0 : index
    %20:2 = scf.if %19 -> (index, index) {
      %21 = arith.muli %1, %1 : index
      %22 = arith.shrsi %21, %c8 : index
      %23 = arith.muli %22, %1 : index
      %24 = arith.shrsi %23, %c8 : index
      %25 = arith.muli %24, %c6 : index
      %26 = arith.cmpi sle, %25, %c3840000 : index
      %27 = arith.select %26, %c0, %c256 : index
      %28 = arith.shrsi %27, %c8 : index
      %29 = arith.cmpi ne, %28, %c0 : index
      %30:2 = scf.if %29 -> (index, index) {
        %31 = arith.muli %1, %c6 : index
        %32 = arith.muli %31, %c256 : index
        %33 = arith.shrsi %32, %c15 : index
        %34 = arith.minsi %33, %c256 : index
        %35 = arith.muli %34, %c2 : index
        %36 = arith.maxsi %c256, %35 : index
        %37 = arith.muli %24, %36 : index
        %38 = arith.shrsi %37, %c8 : index
        %39 = arith.addi %38, %22 : index
        %40 = arith.muli %39, %c159 : index
        %41 = arith.shrsi %40, %c9 : index
        %42 = arith.muli %22, %c2 : index
        %43 = arith.addi %25, %42 : index
        %44 = arith.muli %43, %c150 : index
        %45 = arith.shrsi %44, %c10 : index
        %46 = arith.addi %41, %45 : index
        %47 = arith.muli %22, %c342 : index
        %48 = arith.shrsi %47, %c7 : index
        %49 = arith.addi %46, %48 : index
        %50 = arith.subi %1, %c256 : index
        %51 = arith.addi %50, %c256 : index
        %52 = arith.muli %51, %c4 : index
        %53 = arith.addi %52, %c15360 : index
        %54 = arith.minsi %53, %52 : index
        %55 = arith.muli %51, %54 : index
        %56 = arith.shrsi %55, %c8 : index
        %57 = arith.addi %56, %56 : index
        %58 = arith.addi %57, %56 : index
        %59 = arith.addi %54, %54 : index
        %60 = arith.addi %59, %56 : index
        %61 = arith.minsi %c16384, %52 : index
        %62 = arith.addi %61, %54 : index
        %63 = arith.muli %51, %61 : index
        %64 = arith.shrsi %63, %c8 : index
        %65 = arith.addi %62, %64 : index
        %66 = arith.muli %60, %1 : index
        %67 = arith.shrsi %66, %c8 : index
        %68 = arith.muli %65, %22 : index
        %69 = arith.shrsi %68, %c8 : index
        %70 = arith.cmpi sle, %65, %c6291456 : index
        %71 = arith.select %70, %67, %69 : index
        %72 = arith.cmpi sle, %60, %c6291456 : index
        %73 = arith.select %72, %58, %71 : index
        %74 = arith.cmpi sle, %58, %c8388608 : index
        %75 = arith.select %74, %c0, %73 : index
        %76 = arith.muli %75, %c198 : index
        %77 = arith.shrsi %76, %c14 : index
        %78 = arith.addi %49, %77 : index
        %79 = arith.cmpi sle, %65, %c100663296 : index
        %80 = arith.select %79, %67, %69 : index
        %81 = arith.cmpi sle, %60, %c100663296 : index
        %82 = arith.select %81, %58, %80 : index
        %83 = arith.cmpi sle, %58, %c134217728 : index
        %84 = arith.select %83, %c0, %82 : index
        %85 = arith.muli %84, %c132 : index
        %86 = arith.shrsi %85, %c14 : index
        %87 = arith.addi %78, %86 : index
        %88 = arith.muli %1, %c256 : index
        %89 = arith.shrsi %88, %c15 : index
        %90 = arith.minsi %89, %c256 : index
        %91 = arith.muli %90, %90 : index
        %92 = arith.shrsi %91, %c8 : index
        %93 = arith.muli %24, %92 : index
        %94 = arith.shrsi %93, %c8 : index
        %95 = arith.muli %94, %c282 : index
        %96 = arith.shrsi %95, %c8 : index
        %97 = arith.addi %87, %96 : index
        %98 = arith.muli %97, %c248 : index
        %99 = arith.shrsi %98, %c8 : index
        %100 = arith.cmpi sle, %99, %c419328 : index
        %101 = arith.select %100, %c0, %c256 : index
        %102 = arith.shrsi %101, %c8 : index
        %103 = arith.cmpi ne, %102, %c0 : index
        %104:2 = scf.if %103 -> (index, index) {
          %105 = arith.addi %1, %c1792 : index
          %106 = arith.divui %105, %c2048 : index
          %107 = arith.shli %106, %c8 : index
          %108 = arith.addi %1, %c1280 : index
          %109 = arith.divui %108, %c1536 : index
          %110 = arith.shli %109, %c8 : index
          %111 = arith.muli %107, %110 : index
          %112 = arith.shrsi %111, %c8 : index
          %113 = arith.cmpi sle, %1, %c1792 : index
          %114 = arith.select %113, %c0, %c256 : index
          %115 = arith.cmpi sle, %1, %c1280 : index
          %116 = arith.select %115, %c0, %c256 : index
          %117 = arith.muli %114, %116 : index
          %118 = arith.shrsi %117, %c8 : index
          %119 = arith.muli %112, %118 : index
          %120 = arith.shrsi %119, %c8 : index
          %121 = arith.muli %120, %1 : index
          %122 = arith.shrsi %121, %c8 : index
          %123 = arith.muli %122, %c12 : index
          %124 = arith.addi %1, %c130816 : index
          %125 = arith.divui %124, %c131072 : index
          %126 = arith.shli %125, %c8 : index
          %127 = arith.muli %120, %126 : index
          %128 = arith.shrsi %127, %c8 : index
          %129 = arith.muli %128, %c12 : index
          %130 = arith.addi %123, %129 : index
          %131 = arith.minsi %1, %c130560 : index
          %132 = arith.addi %131, %c1280 : index
          %133 = arith.divui %132, %c1536 : index
          %134 = arith.shli %133, %c8 : index
          %135 = arith.shli %122, %c8 : index
          %136 = arith.maxsi %134, %c1 : index
          %137 = arith.divui %135, %136 : index
          %138 = arith.muli %137, %c2 : index
          %139 = arith.addi %130, %138 : index
          %140 = arith.subi %c256, %118 : index
          %141 = arith.muli %24, %140 : index
          %142 = arith.shrsi %141, %c8 : index
          %143 = arith.muli %142, %c320 : index
          %144 = arith.shrsi %143, %c8 : index
          %145 = arith.addi %139, %144 : index
          %146 = arith.muli %145, %c159 : index
          %147 = arith.shrsi %146, %c9 : index
          %148 = arith.muli %122, %c32 : index
          %149 = arith.muli %128, %c24 : index
          %150 = arith.addi %148, %149 : index
          %151 = arith.muli %137, %c4 : index
          %152 = arith.addi %150, %151 : index
          %153 = arith.muli %142, %c5 : index
          %154 = arith.addi %152, %153 : index
          %155 = arith.muli %154, %c150 : index
          %156 = arith.shrsi %155, %c10 : index
          %157 = arith.addi %147, %156 : index
          %158 = arith.muli %128, %c4 : index
          %159 = arith.addi %158, %c1024 : index
          %160 = arith.addi %159, %c25600 : index
          %161 = arith.muli %142, %c2 : index
          %162 = arith.minsi %1, %c2048 : index
          %163 = arith.shli %161, %c8 : index
          %164 = arith.maxsi %162, %c1 : index
          %165 = arith.divui %163, %164 : index
          %166 = arith.addi %160, %165 : index
          %167 = arith.muli %166, %c342 : index
          %168 = arith.shrsi %167, %c7 : index
          %169 = arith.addi %157, %168 : index
          %170 = arith.addi %1, %c256 : index
          %171 = arith.divui %170, %c512 : index
          %172 = arith.shli %171, %c8 : index
          %173 = arith.subi %172, %c256 : index
          %174 = arith.addi %173, %c256 : index
          %175 = arith.muli %174, %c4 : index
          %176 = arith.addi %175, %c15360 : index
          %177 = arith.minsi %176, %52 : index
          %178 = arith.muli %51, %177 : index
          %179 = arith.shrsi %178, %c8 : index
          %180 = arith.addi %179, %56 : index
          %181 = arith.addi %180, %179 : index
          %182 = arith.minsi %172, %c524288 : index
          %183 = arith.subi %182, %c256 : index
          %184 = arith.addi %183, %c256 : index
          %185 = arith.muli %184, %c4 : index
          %186 = arith.addi %185, %c15360 : index
          %187 = arith.minsi %186, %52 : index
          %188 = arith.muli %51, %187 : index
          %189 = arith.shrsi %188, %c8 : index
          %190 = arith.addi %189, %56 : index
          %191 = arith.addi %190, %189 : index
          %192 = arith.subi %131, %c256 : index
          %193 = arith.addi %192, %c256 : index
          %194 = arith.muli %193, %187 : index
          %195 = arith.shrsi %194, %c8 : index
          %196 = arith.muli %193, %54 : index
          %197 = arith.shrsi %196, %c8 : index
          %198 = arith.addi %195, %197 : index
          %199 = arith.addi %198, %189 : index
          %200 = arith.addi %172, %c524032 : index
          %201 = arith.divui %200, %c524288 : index
          %202 = arith.shli %201, %c8 : index
          %203 = arith.muli %191, %202 : index
          %204 = arith.shrsi %203, %c8 : index
          %205 = arith.minsi %1, %c131072 : index
          %206 = arith.subi %205, %c256 : index
          %207 = arith.addi %206, %c256 : index
          %208 = arith.muli %207, %c4 : index
          %209 = arith.addi %208, %c15360 : index
          %210 = arith.minsi %209, %52 : index
          %211 = arith.muli %193, %210 : index
          %212 = arith.shrsi %211, %c8 : index
          %213 = arith.addi %195, %212 : index
          %214 = arith.muli %207, %187 : index
          %215 = arith.shrsi %214, %c8 : index
          %216 = arith.addi %213, %215 : index
          %217 = arith.addi %1, %c130304 : index
          %218 = arith.divui %217, %c130560 : index
          %219 = arith.shli %218, %c8 : index
          %220 = arith.muli %202, %219 : index
          %221 = arith.shrsi %220, %c8 : index
          %222 = arith.muli %199, %221 : index
          %223 = arith.shrsi %222, %c8 : index
          %224 = arith.minsi %c23552, %52 : index
          %225 = arith.muli %193, %224 : index
          %226 = arith.shrsi %225, %c8 : index
          %227 = arith.addi %226, %212 : index
          %228 = arith.muli %207, %224 : index
          %229 = arith.shrsi %228, %c8 : index
          %230 = arith.addi %227, %229 : index
          %231 = arith.muli %221, %126 : index
          %232 = arith.shrsi %231, %c8 : index
          %233 = arith.muli %216, %232 : index
          %234 = arith.shrsi %233, %c8 : index
          %235 = arith.muli %224, %c6 : index
          %236 = arith.muli %210, %c6 : index
          %237 = arith.addi %235, %236 : index
          %238 = arith.addi %237, %229 : index
          %239 = arith.muli %182, %c256 : index
          %240 = arith.shrsi %239, %c11 : index
          %241 = arith.muli %232, %240 : index
          %242 = arith.shrsi %241, %c8 : index
          %243 = arith.muli %230, %242 : index
          %244 = arith.shrsi %243, %c8 : index
          %245 = arith.muli %61, %c6 : index
          %246 = arith.addi %235, %245 : index
          %247 = arith.addi %246, %224 : index
          %248 = arith.muli %131, %c171 : index
          %249 = arith.shrsi %248, %c10 : index
          %250 = arith.muli %242, %249 : index
          %251 = arith.shrsi %250, %c8 : index
          %252 = arith.muli %238, %251 : index
          %253 = arith.shrsi %252, %c8 : index
          %254 = arith.addi %224, %61 : index
          %255 = arith.addi %254, %224 : index
          %256 = arith.muli %251, %205 : index
          %257 = arith.shrsi %256, %c8 : index
          %258 = arith.muli %247, %257 : index
          %259 = arith.shrsi %258, %c8 : index
          %260 = arith.muli %257, %c6 : index
          %261 = arith.muli %255, %260 : index
          %262 = arith.shrsi %261, %c8 : index
          %263 = arith.cmpi sle, %255, %c6291456 : index
          %264 = arith.select %263, %259, %262 : index
          %265 = arith.cmpi sle, %247, %c6291456 : index
          %266 = arith.select %265, %253, %264 : index
          %267 = arith.cmpi sle, %238, %c6291456 : index
          %268 = arith.select %267, %244, %266 : index
          %269 = arith.cmpi sle, %230, %c6291456 : index
          %270 = arith.select %269, %234, %268 : index
          %271 = arith.cmpi sle, %216, %c6291456 : index
          %272 = arith.select %271, %223, %270 : index
          %273 = arith.cmpi sle, %199, %c6291456 : index
          %274 = arith.select %273, %204, %272 : index
          %275 = arith.cmpi sle, %191, %c6291456 : index
          %276 = arith.select %275, %181, %274 : index
          %277 = arith.muli %276, %c2 : index
          %278 = arith.cmpi sle, %181, %c8388608 : index
          %279 = arith.select %278, %c0, %277 : index
          %280 = arith.muli %279, %c198 : index
          %281 = arith.shrsi %280, %c14 : index
          %282 = arith.addi %169, %281 : index
          %283 = arith.cmpi sle, %255, %c100663296 : index
          %284 = arith.select %283, %259, %262 : index
          %285 = arith.cmpi sle, %247, %c100663296 : index
          %286 = arith.select %285, %253, %284 : index
          %287 = arith.cmpi sle, %238, %c100663296 : index
          %288 = arith.select %287, %244, %286 : index
          %289 = arith.cmpi sle, %230, %c100663296 : index
          %290 = arith.select %289, %234, %288 : index
          %291 = arith.cmpi sle, %216, %c100663296 : index
          %292 = arith.select %291, %223, %290 : index
          %293 = arith.cmpi sle, %199, %c100663296 : index
          %294 = arith.select %293, %204, %292 : index
          %295 = arith.cmpi sle, %191, %c100663296 : index
          %296 = arith.select %295, %181, %294 : index
          %297 = arith.muli %296, %c2 : index
          %298 = arith.cmpi sle, %181, %c134217728 : index
          %299 = arith.select %298, %c0, %297 : index
          %300 = arith.muli %299, %c132 : index
          %301 = arith.shrsi %300, %c14 : index
          %302 = arith.addi %282, %301 : index
          %303 = arith.muli %205, %c256 : index
          %304 = arith.shrsi %303, %c15 : index
          %305 = arith.minsi %304, %c256 : index
          %306 = arith.muli %90, %305 : index
          %307 = arith.shrsi %306, %c8 : index
          %308 = arith.muli %122, %307 : index
          %309 = arith.shrsi %308, %c8 : index
          %310 = arith.shli %309, %c8 : index
          %311 = arith.maxsi %134, %c1 : index
          %312 = arith.divui %310, %311 : index
          %313 = arith.muli %131, %c256 : index
          %314 = arith.shrsi %313, %c15 : index
          %315 = arith.minsi %314, %c256 : index
          %316 = arith.muli %90, %315 : index
          %317 = arith.shrsi %316, %c8 : index
          %318 = arith.muli %128, %317 : index
          %319 = arith.shrsi %318, %c8 : index
          %320 = arith.muli %319, %c6 : index
          %321 = arith.addi %312, %320 : index
          %322 = arith.muli %321, %c282 : index
          %323 = arith.shrsi %322, %c8 : index
          %324 = arith.addi %302, %323 : index
          %325 = arith.divui %1, %c4096 : index
          %326 = arith.shli %325, %c8 : index
          %327 = arith.maxsi %326, %c256 : index
          %328 = arith.addi %327, %c256 : index
          %329 = arith.divui %328, %c512 : index
          %330 = arith.shli %329, %c8 : index
          %331 = arith.muli %330, %c192 : index
          %332 = arith.shrsi %331, %c8 : index
          %333 = arith.addi %327, %c1792 : index
          %334 = arith.divui %333, %c2048 : index
          %335 = arith.shli %334, %c8 : index
          %336 = arith.muli %335, %c256 : index
          %337 = arith.shrsi %336, %c10 : index
          %338 = arith.addi %332, %337 : index
          %339 = arith.shli %338, %c8 : index
          %340 = arith.maxsi %327, %c1 : index
          %341 = arith.divui %339, %340 : index
          %342 = arith.muli %324, %341 : index
          %343 = arith.shrsi %342, %c8 : index
          %344 = arith.addi %343, %c3379200 : index
          %345 = arith.muli %1, %126 : index
          %346 = arith.shrsi %345, %c8 : index
          %347 = arith.muli %346, %c485 : index
          %348 = arith.shrsi %347, %c3 : index
          %349 = arith.addi %344, %348 : index
          %350 = arith.addi %1, %c768 : index
          %351 = arith.divui %350, %c1024 : index
          %352 = arith.shli %351, %c8 : index
          %353 = arith.muli %352, %352 : index
          %354 = arith.shrsi %353, %c8 : index
          %355 = arith.cmpi sle, %1, %c768 : index
          %356 = arith.select %355, %c0, %c256 : index
          %357 = arith.muli %356, %356 : index
          %358 = arith.shrsi %357, %c8 : index
          %359 = arith.muli %354, %358 : index
          %360 = arith.shrsi %359, %c8 : index
          %361 = arith.muli %360, %1 : index
          %362 = arith.shrsi %361, %c8 : index
          %363 = arith.muli %362, %c4 : index
          %364 = arith.muli %360, %126 : index
          %365 = arith.shrsi %364, %c8 : index
          %366 = arith.muli %365, %c4 : index
          %367 = arith.addi %363, %366 : index
          %368 = arith.subi %c256, %358 : index
          %369 = arith.muli %24, %368 : index
          %370 = arith.shrsi %369, %c8 : index
          %371 = arith.muli %370, %c320 : index
          %372 = arith.shrsi %371, %c8 : index
          %373 = arith.addi %367, %372 : index
          %374 = arith.muli %373, %c159 : index
          %375 = arith.shrsi %374, %c9 : index
          %376 = arith.muli %362, %c13 : index
          %377 = arith.muli %365, %c8 : index
          %378 = arith.addi %376, %377 : index
          %379 = arith.muli %370, %c5 : index
          %380 = arith.addi %378, %379 : index
          %381 = arith.muli %380, %c150 : index
          %382 = arith.shrsi %381, %c10 : index
          %383 = arith.addi %375, %382 : index
          %384 = arith.muli %365, %c384 : index
          %385 = arith.shrsi %384, %c8 : index
          %386 = arith.addi %385, %c1024 : index
          %387 = arith.muli %370, %c2 : index
          %388 = arith.minsi %1, %c1024 : index
          %389 = arith.shli %387, %c8 : index
          %390 = arith.maxsi %388, %c1 : index
          %391 = arith.divui %389, %390 : index
          %392 = arith.addi %386, %391 : index
          %393 = arith.muli %392, %c342 : index
          %394 = arith.shrsi %393, %c7 : index
          %395 = arith.addi %383, %394 : index
          %396 = arith.muli %207, %54 : index
          %397 = arith.shrsi %396, %c8 : index
          %398 = arith.addi %397, %397 : index
          %399 = arith.addi %398, %56 : index
          %400 = arith.minsi %1, %c524288 : index
          %401 = arith.subi %400, %c256 : index
          %402 = arith.addi %401, %c256 : index
          %403 = arith.muli %402, %c4 : index
          %404 = arith.addi %403, %c15360 : index
          %405 = arith.minsi %404, %52 : index
          %406 = arith.muli %207, %405 : index
          %407 = arith.shrsi %406, %c8 : index
          %408 = arith.addi %407, %397 : index
          %409 = arith.muli %51, %405 : index
          %410 = arith.shrsi %409, %c8 : index
          %411 = arith.addi %408, %410 : index
          %412 = arith.muli %399, %126 : index
          %413 = arith.shrsi %412, %c8 : index
          %414 = arith.muli %207, %210 : index
          %415 = arith.shrsi %414, %c8 : index
          %416 = arith.addi %407, %415 : index
          %417 = arith.addi %416, %407 : index
          %418 = arith.addi %1, %c524032 : index
          %419 = arith.divui %418, %c524288 : index
          %420 = arith.shli %419, %c8 : index
          %421 = arith.muli %126, %420 : index
          %422 = arith.shrsi %421, %c8 : index
          %423 = arith.muli %411, %422 : index
          %424 = arith.shrsi %423, %c8 : index
          %425 = arith.minsi %c19456, %52 : index
          %426 = arith.muli %207, %425 : index
          %427 = arith.shrsi %426, %c8 : index
          %428 = arith.addi %427, %415 : index
          %429 = arith.addi %428, %427 : index
          %430 = arith.muli %422, %126 : index
          %431 = arith.shrsi %430, %c8 : index
          %432 = arith.muli %417, %431 : index
          %433 = arith.shrsi %432, %c8 : index
          %434 = arith.muli %425, %c4 : index
          %435 = arith.muli %210, %c4 : index
          %436 = arith.addi %434, %435 : index
          %437 = arith.addi %436, %427 : index
          %438 = arith.muli %400, %c256 : index
          %439 = arith.shrsi %438, %c10 : index
          %440 = arith.muli %431, %439 : index
          %441 = arith.shrsi %440, %c8 : index
          %442 = arith.muli %429, %441 : index
          %443 = arith.shrsi %442, %c8 : index
          %444 = arith.muli %61, %c4 : index
          %445 = arith.addi %434, %444 : index
          %446 = arith.addi %445, %425 : index
          %447 = arith.muli %205, %c256 : index
          %448 = arith.shrsi %447, %c10 : index
          %449 = arith.muli %441, %448 : index
          %450 = arith.shrsi %449, %c8 : index
          %451 = arith.muli %437, %450 : index
          %452 = arith.shrsi %451, %c8 : index
          %453 = arith.addi %425, %61 : index
          %454 = arith.addi %453, %425 : index
          %455 = arith.muli %450, %205 : index
          %456 = arith.shrsi %455, %c8 : index
          %457 = arith.muli %446, %456 : index
          %458 = arith.shrsi %457, %c8 : index
          %459 = arith.muli %456, %c4 : index
          %460 = arith.muli %454, %459 : index
          %461 = arith.shrsi %460, %c8 : index
          %462 = arith.cmpi sle, %454, %c6291456 : index
          %463 = arith.select %462, %458, %461 : index
          %464 = arith.cmpi sle, %446, %c6291456 : index
          %465 = arith.select %464, %452, %463 : index
          %466 = arith.cmpi sle, %437, %c6291456 : index
          %467 = arith.select %466, %443, %465 : index
          %468 = arith.cmpi sle, %429, %c6291456 : index
          %469 = arith.select %468, %433, %467 : index
          %470 = arith.cmpi sle, %417, %c6291456 : index
          %471 = arith.select %470, %424, %469 : index
          %472 = arith.cmpi sle, %411, %c6291456 : index
          %473 = arith.select %472, %413, %471 : index
          %474 = arith.cmpi sle, %399, %c6291456 : index
          %475 = arith.select %474, %58, %473 : index
          %476 = arith.cmpi sle, %58, %c8388608 : index
          %477 = arith.select %476, %c0, %475 : index
          %478 = arith.muli %477, %c198 : index
          %479 = arith.shrsi %478, %c14 : index
          %480 = arith.addi %395, %479 : index
          %481 = arith.cmpi sle, %454, %c100663296 : index
          %482 = arith.select %481, %458, %461 : index
          %483 = arith.cmpi sle, %446, %c100663296 : index
          %484 = arith.select %483, %452, %482 : index
          %485 = arith.cmpi sle, %437, %c100663296 : index
          %486 = arith.select %485, %443, %484 : index
          %487 = arith.cmpi sle, %429, %c100663296 : index
          %488 = arith.select %487, %433, %486 : index
          %489 = arith.cmpi sle, %417, %c100663296 : index
          %490 = arith.select %489, %424, %488 : index
          %491 = arith.cmpi sle, %411, %c100663296 : index
          %492 = arith.select %491, %413, %490 : index
          %493 = arith.cmpi sle, %399, %c100663296 : index
          %494 = arith.select %493, %58, %492 : index
          %495 = arith.cmpi sle, %58, %c134217728 : index
          %496 = arith.select %495, %c0, %494 : index
          %497 = arith.muli %496, %c132 : index
          %498 = arith.shrsi %497, %c14 : index
          %499 = arith.addi %480, %498 : index
          %500 = arith.muli %362, %307 : index
          %501 = arith.shrsi %500, %c8 : index
          %502 = arith.muli %365, %307 : index
          %503 = arith.shrsi %502, %c8 : index
          %504 = arith.muli %503, %c4 : index
          %505 = arith.addi %501, %504 : index
          %506 = arith.muli %505, %c282 : index
          %507 = arith.shrsi %506, %c8 : index
          %508 = arith.addi %499, %507 : index
          %509 = arith.cmpi sle, %349, %508 : index
          %510 = arith.select %509, %c0, %c256 : index
          %511 = arith.shrsi %510, %c8 : index
          scf.yield %c1, %511 : index, index
        } else {
          scf.yield %c1, %c1 : index, index
        }
        scf.yield %104#0, %104#1 : index, index
      } else {
        scf.yield %c1, %c1 : index, index
      }
      scf.yield %30#0, %30#1 : index, index
    } else {
      scf.yield %c1, %c0 : index, index
    }
    poly.nest(%arg0) attributes {poly.spent = 14125 : i64} {
      poly.statement "[p0] -> { S0[i0, i1, i2] : 0 <= i0 < p0 and 0 <= i1 < p0 and 0 <= i2 < p0 }" at [0, 0, 0, 0] {
        %21 = poly.load %arg3 at #map : memref<?x?xi32>
        %22 = poly.load %arg1 at #map1 : memref<?x?xi32>
        %23 = poly.load %arg2 at #map2 : memref<?x?xi32>
        %24 = arith.muli %22, %23 : i32
        %25 = arith.addi %21, %24 : i32
        poly.store %25, %arg3 at #map : memref<?x?xi32>
      }
      poly.yield
    } schedule {
      poly.group "S0" possible {
        poly.versions %20#1 {
          poly.filter "[p0] -> { S0[i0, i1, i2] }" {
            poly.tile parallel ["[p0] -> { S0[i0, i1, i2] -> [(i1)] }", "[p0] -> { S0[i0, i1, i2] -> [(i0)] }", "[p0] -> { S0[i0, i1, i2] -> [(i2)] }"] by [2048, 510, 512] attributes {grains = array<i64: 16, 6, 1>, threshold = 0 : i64} {
              poly.tile registers ["[p0] -> { S0[i0, i1, i2] -> [(i1)] }", "[p0] -> { S0[i0, i1, i2] -> [(i0)] }", "[p0] -> { S0[i0, i1, i2] -> [(i2)] }"] by [8, 6, 0] attributes {in_place = array<i64: 0, 1, 1>} {
                poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i2)] }"] {
                  poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i0)] }"] {
                    poly.vectorize 4 {
                      poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i1)] }"] attributes {coincident = array<i64: 1>} {
                      }
                    }
                  }
                }
              }
            }
          }
          poly.filter "[p0] -> { S0[i0, i1, i2] }" {
            poly.tile serial ["[p0] -> { S0[i0, i1, i2] -> [(i0)] }", "[p0] -> { S0[i0, i1, i2] -> [(i1)] }", "[p0] -> { S0[i0, i1, i2] -> [(i2)] }"] by [512, 2048, 512] attributes {grains = array<i64: 4, 4, 1>} {
              poly.tile registers ["[p0] -> { S0[i0, i1, i2] -> [(i1)] }", "[p0] -> { S0[i0, i1, i2] -> [(i0)] }", "[p0] -> { S0[i0, i1, i2] -> [(i2)] }"] by [4, 4, 0] attributes {in_place = array<i64: 1, 1, 1>} {
                poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i2)] }"] {
                  poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i0)] }"] {
                    poly.vectorize 4 {
                      poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i1)] }"] attributes {coincident = array<i64: 1>} {
                      }
                    }
                  }
                }
              }
            }
          }
        }
      }
    } original {
      affine.for %arg4 = 0 to %arg0 {
        affine.for %arg5 = 0 to %arg0 {
          affine.for %arg6 = 0 to %arg0 {
            %21 = affine.load %arg1[%arg4, %arg6] : memref<?x?xi32>
            %22 = affine.load %arg2[%arg6, %arg5] : memref<?x?xi32>
            %23 = affine.load %arg3[%arg4, %arg5] : memref<?x?xi32>
            %24 = arith.muli %21, %22 : i32
            %25 = arith.addi %23, %24 : i32
            affine.store %25, %arg3[%arg4, %arg5] : memref<?x?xi32>
          }
        }
      }
      poly.yield
    }
    return
  }
  func.func @relax(%arg0: index, %arg1: memref<?x?xi32>) attributes {no_inline} {
    %c8796093022208 = arith.constant 8796093022208 : index
    %c1 = arith.constant 1 : index
    %c-1 = arith.constant -1 : index
    %c8 = arith.constant 8 : index
    %c2147483648 = arith.constant 2147483648 : index
    %c1099511627776 = arith.constant 1099511627776 : index
    %c256 = arith.constant 256 : index
    %c6 = arith.constant 6 : index
    %c3840000 = arith.constant 3840000 : index
    %c2 = arith.constant 2 : index
    %c159 = arith.constant 159 : index
    %c9 = arith.constant 9 : index
    %c150 = arith.constant 150 : index
    %c10 = arith.constant 10 : index
    %c342 = arith.constant 342 : index
    %c7 = arith.constant 7 : index
    %c512 = arith.constant 512 : index
    %c4 = arith.constant 4 : index
    %c15360 = arith.constant 15360 : index
    %c8388608 = arith.constant 8388608 : index
    %c6291456 = arith.constant 6291456 : index
    %c198 = arith.constant 198 : index
    %c14 = arith.constant 14 : index
    %c134217728 = arith.constant 134217728 : index
    %c100663296 = arith.constant 100663296 : index
    %c132 = arith.constant 132 : index
    %c248 = arith.constant 248 : index
    %c76800 = arith.constant 76800 : index
    %c261888 = arith.constant 261888 : index
    %c262144 = arith.constant 262144 : index
    %c65536 = arith.constant 65536 : index
    %c65280 = arith.constant 65280 : index
    %c192 = arith.constant 192 : index
    %c2048 = arith.constant 2048 : index
    %c128 = arith.constant 128 : index
    %c3379200 = arith.constant 3379200 : index
    %c485 = arith.constant 485 : index
    %c3 = arith.constant 3 : index
    %c0 = arith.constant 0 : index
    %0 = arith.addi %arg0, %c-1 : index
    %1 = arith.maxsi %c1, %0 : index
    %2 = arith.shli %1, %c8 : index
    %3 = arith.shrui %2, %c8 : index
    %4 = arith.minui %3, %c2147483648 : index
    %5 = arith.shrui %2, %c8 : index
    %6 = arith.minui %5, %c2147483648 : index
    %7 = arith.muli %4, %6 : index
    %8 = arith.minui %7, %c1099511627776 : index
    %9 = arith.shli %8, %c8 : index
    %10 = arith.cmpi sle, %c8796093022208, %9 : index
    %11 = arith.select %10, %c0, %c256 : index
    %12 = arith.shrsi %11, %c8 : index
    %13 = arith.cmpi ne, %12, %c0 : index
    %14 = scf.if %13 -> (index) {
      %16 = arith.muli %2, %2 : index
      %17 = arith.shrsi %16, %c8 : index
      %18 = arith.muli %17, %c6 : index
      %19 = arith.cmpi sle, %18, %c3840000 : index
      %20 = arith.select %19, %c0, %c256 : index
      %21 = arith.shrsi %20, %c8 : index
      %22 = arith.cmpi ne, %21, %c0 : index
      %23 = scf.if %22 -> (index) {
        %24 = arith.muli %17, %c2 : index
        %25 = arith.muli %24, %c159 : index
        %26 = arith.shrsi %25, %c9 : index
        %27 = arith.muli %17, %c8 : index
        %28 = arith.muli %27, %c150 : index
        %29 = arith.shrsi %28, %c10 : index
        %30 = arith.addi %26, %29 : index
        %31 = arith.muli %2, %c342 : index
        %32 = arith.shrsi %31, %c7 : index
        %33 = arith.addi %30, %32 : index
        %34 = arith.subi %2, %c256 : index
        %35 = arith.addi %34, %c512 : index
        %36 = arith.muli %35, %c4 : index
        %37 = arith.addi %36, %c15360 : index
        %38 = arith.minsi %37, %36 : index
        %39 = arith.muli %35, %38 : index
        %40 = arith.shrsi %39, %c8 : index
        %41 = arith.muli %38, %c2 : index
        %42 = arith.muli %41, %2 : index
        %43 = arith.shrsi %42, %c8 : index
        %44 = arith.cmpi sle, %41, %c6291456 : index
        %45 = arith.select %44, %40, %43 : index
        %46 = arith.cmpi sle, %40, %c8388608 : index
        %47 = arith.select %46, %c0, %45 : index
        %48 = arith.muli %47, %c198 : index
        %49 = arith.shrsi %48, %c14 : index
        %50 = arith.addi %33, %49 : index
        %51 = arith.cmpi sle, %41, %c100663296 : index
        %52 = arith.select %51, %40, %43 : index
        %53 = arith.cmpi sle, %40, %c134217728 : index
        %54 = arith.select %53, %c0, %52 : index
        %55 = arith.muli %54, %c132 : index
        %56 = arith.shrsi %55, %c14 : index
        %57 = arith.addi %50, %56 : index
        %58 = arith.muli %57, %c248 : index
        %59 = arith.shrsi %58, %c8 : index
        %60 = arith.cmpi sle, %59, %c76800 : index
        %61 = arith.select %60, %c0, %c256 : index
        %62 = arith.shrsi %61, %c8 : index
        %63 = arith.cmpi ne, %62, %c0 : index
        %64 = scf.if %63 -> (index) {
          %65 = arith.addi %2, %c261888 : index
          %66 = arith.divui %65, %c262144 : index
          %67 = arith.shli %66, %c8 : index
          %68 = arith.muli %2, %67 : index
          %69 = arith.shrsi %68, %c8 : index
          %70 = arith.muli %69, %c342 : index
          %71 = arith.shrsi %70, %c7 : index
          %72 = arith.addi %30, %71 : index
          %73 = arith.minsi %2, %c65536 : index
          %74 = arith.subi %73, %c256 : index
          %75 = arith.addi %74, %c512 : index
          %76 = arith.minsi %2, %c262144 : index
          %77 = arith.subi %76, %c256 : index
          %78 = arith.addi %77, %c512 : index
          %79 = arith.muli %78, %c4 : index
          %80 = arith.addi %79, %c15360 : index
          %81 = arith.minsi %80, %36 : index
          %82 = arith.muli %75, %81 : index
          %83 = arith.shrsi %82, %c8 : index
          %84 = arith.muli %81, %c2 : index
          %85 = arith.addi %2, %c65280 : index
          %86 = arith.divui %85, %c65536 : index
          %87 = arith.shli %86, %c8 : index
          %88 = arith.muli %87, %67 : index
          %89 = arith.shrsi %88, %c8 : index
          %90 = arith.muli %83, %89 : index
          %91 = arith.shrsi %90, %c8 : index
          %92 = arith.muli %89, %73 : index
          %93 = arith.shrsi %92, %c8 : index
          %94 = arith.muli %84, %93 : index
          %95 = arith.shrsi %94, %c8 : index
          %96 = arith.cmpi sle, %84, %c6291456 : index
          %97 = arith.select %96, %91, %95 : index
          %98 = arith.cmpi sle, %83, %c0 : index
          %99 = arith.select %98, %c0, %97 : index
          %100 = arith.muli %99, %c198 : index
          %101 = arith.shrsi %100, %c14 : index
          %102 = arith.addi %72, %101 : index
          %103 = arith.cmpi sle, %84, %c100663296 : index
          %104 = arith.select %103, %91, %95 : index
          %105 = arith.cmpi sle, %83, %c0 : index
          %106 = arith.select %105, %c0, %104 : index
          %107 = arith.muli %106, %c132 : index
          %108 = arith.shrsi %107, %c14 : index
          %109 = arith.addi %102, %108 : index
          %110 = arith.minsi %87, %67 : index
          %111 = arith.minsi %110, %c512 : index
          %112 = arith.shli %c256, %c8 : index
          %113 = arith.maxsi %111, %c1 : index
          %114 = arith.divui %112, %113 : index
          %115 = arith.muli %114, %c192 : index
          %116 = arith.shrsi %115, %c8 : index
          %117 = arith.minsi %110, %c2048 : index
          %118 = arith.shli %c256, %c8 : index
          %119 = arith.maxsi %117, %c1 : index
          %120 = arith.divui %118, %119 : index
          %121 = arith.muli %120, %c256 : index
          %122 = arith.shrsi %121, %c10 : index
          %123 = arith.addi %116, %122 : index
          %124 = arith.shli %c128, %c8 : index
          %125 = arith.maxsi %87, %c1 : index
          %126 = arith.divui %124, %125 : index
          %127 = arith.addi %123, %126 : index
          %128 = arith.shli %c128, %c8 : index
          %129 = arith.maxsi %67, %c1 : index
          %130 = arith.divui %128, %129 : index
          %131 = arith.addi %127, %130 : index
          %132 = arith.minsi %131, %c256 : index
          %133 = arith.muli %109, %132 : index
          %134 = arith.shrsi %133, %c8 : index
          %135 = arith.addi %134, %c3379200 : index
          %136 = arith.muli %89, %c485 : index
          %137 = arith.shrsi %136, %c3 : index
          %138 = arith.addi %135, %137 : index
          %139 = arith.cmpi sle, %138, %59 : index
          %140 = arith.select %139, %c256, %c0 : index
          %141 = arith.shrsi %140, %c8 : index
          scf.yield %141 : index
        } else {
          scf.yield %c0 : index
        }
        scf.yield %64 : index
      } else {
        scf.yield %c0 : index
      }
      scf.yield %23 : index
    } else {
      scf.yield %c1 : index
    }
    %15 = arith.cmpi ne, %14, %c0 : index
    poly.nest(%arg0) attributes {poly.spent = 1891 : i64} {
      poly.statement "[p0] -> { S0[i0, i1] : 1 <= i0 < p0 and 1 <= i1 < p0 }" at [0, 0, 0] {
        %16 = poly.load %arg1 at #map3 : memref<?x?xi32>
        %17 = poly.load %arg1 at #map4 : memref<?x?xi32>
        %18 = poly.load %arg1 at #map5 : memref<?x?xi32>
        %19 = arith.xori %16, %17 : i32
        %20 = arith.addi %18, %19 : i32
        poly.store %20, %arg1 at #map5 : memref<?x?xi32>
      }
      poly.yield
    } schedule {
      poly.when %15 : i1 {
        poly.group "S0" blocked attributes {obstacle = ["S0", "S0"]} {
          poly.tile wavefront ["[p0] -> { S0[i0, i1] -> [(i0)] }", "[p0] -> { S0[i0, i1] -> [(i1)] }"] by [256, 1024] attributes {threshold = 0 : i64} {
            poly.band ["[p0] -> { S0[i0, i1] -> [(i0)] }"] {
              poly.band ["[p0] -> { S0[i0, i1] -> [(i1)] }"] {
              }
            }
          }
        }
      }
    } original {
      affine.for %arg2 = 1 to %arg0 {
        affine.for %arg3 = 1 to %arg0 {
          %16 = affine.load %arg1[%arg2 - 1, %arg3] : memref<?x?xi32>
          %17 = affine.load %arg1[%arg2, %arg3 - 1] : memref<?x?xi32>
          %18 = affine.load %arg1[%arg2, %arg3] : memref<?x?xi32>
          %19 = arith.xori %16, %17 : i32
          %20 = arith.addi %18, %19 : i32
          affine.store %20, %arg1[%arg2, %arg3] : memref<?x?xi32>
        }
      }
      poly.yield
    }
    return
  }
  func.func @check(%arg0: index) attributes {no_inline} {
    %alloc = memref.alloc(%arg0, %arg0) : memref<?x?xi32>
    %alloc_0 = memref.alloc(%arg0, %arg0) : memref<?x?xi32>
    %c8796093022208 = arith.constant 8796093022208 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c2147483648 = arith.constant 2147483648 : index
    %c1099511627776 = arith.constant 1099511627776 : index
    %c256 = arith.constant 256 : index
    %c3 = arith.constant 3 : index
    %c3840000 = arith.constant 3840000 : index
    %c2 = arith.constant 2 : index
    %c159 = arith.constant 159 : index
    %c9 = arith.constant 9 : index
    %c150 = arith.constant 150 : index
    %c10 = arith.constant 10 : index
    %c342 = arith.constant 342 : index
    %c7 = arith.constant 7 : index
    %c4 = arith.constant 4 : index
    %c15360 = arith.constant 15360 : index
    %c8388608 = arith.constant 8388608 : index
    %c16384 = arith.constant 16384 : index
    %c6291456 = arith.constant 6291456 : index
    %c198 = arith.constant 198 : index
    %c14 = arith.constant 14 : index
    %c134217728 = arith.constant 134217728 : index
    %c100663296 = arith.constant 100663296 : index
    %c132 = arith.constant 132 : index
    %c15 = arith.constant 15 : index
    %c282 = arith.constant 282 : index
    %c248 = arith.constant 248 : index
    %c89088 = arith.constant 89088 : index
    %c512 = arith.constant 512 : index
    %c1792 = arith.constant 1792 : index
    %c5 = arith.constant 5 : index
    %c192 = arith.constant 192 : index
    %c2048 = arith.constant 2048 : index
    %c3379200 = arith.constant 3379200 : index
    %c0 = arith.constant 0 : index
    %0 = arith.maxsi %c1, %arg0 : index
    %1 = arith.shli %0, %c8 : index
    %2 = arith.shrui %1, %c8 : index
    %3 = arith.minui %2, %c2147483648 : index
    %4 = arith.shrui %1, %c8 : index
    %5 = arith.minui %4, %c2147483648 : index
    %6 = arith.muli %3, %5 : index
    %7 = arith.minui %6, %c1099511627776 : index
    %8 = arith.shli %7, %c8 : index
    %9 = arith.maxsi %8, %8 : index
    %10 = arith.cmpi sle, %c8796093022208, %9 : index
    %11 = arith.select %10, %c0, %c256 : index
    %12 = arith.shrsi %11, %c8 : index
    %13 = arith.cmpi ne, %12, %c0 : index
    %14:3 = scf.if %13 -> (index, index, index) {
      %16 = arith.muli %1, %1 : index
      %17 = arith.shrsi %16, %c8 : index
      %18 = arith.muli %17, %c3 : index
      %19 = arith.addi %18, %18 : index
      %20 = arith.cmpi sle, %19, %c3840000 : index
      %21 = arith.select %20, %c0, %c256 : index
      %22 = arith.shrsi %21, %c8 : index
      %23 = arith.cmpi ne, %22, %c0 : index
      %24:3 = scf.if %23 -> (index, index, index) {
        %25 = arith.muli %17, %c2 : index
        %26 = arith.muli %25, %c159 : index
        %27 = arith.shrsi %26, %c9 : index
        %28 = arith.muli %17, %c8 : index
        %29 = arith.muli %28, %c150 : index
        %30 = arith.shrsi %29, %c10 : index
        %31 = arith.addi %27, %30 : index
        %32 = arith.muli %1, %c342 : index
        %33 = arith.shrsi %32, %c7 : index
        %34 = arith.addi %31, %33 : index
        %35 = arith.subi %1, %c256 : index
        %36 = arith.addi %35, %c256 : index
        %37 = arith.muli %36, %c4 : index
        %38 = arith.addi %37, %c15360 : index
        %39 = arith.minsi %38, %37 : index
        %40 = arith.muli %36, %39 : index
        %41 = arith.shrsi %40, %c8 : index
        %42 = arith.addi %41, %41 : index
        %43 = arith.minsi %c16384, %37 : index
        %44 = arith.muli %36, %43 : index
        %45 = arith.shrsi %44, %c8 : index
        %46 = arith.addi %39, %45 : index
        %47 = arith.muli %46, %1 : index
        %48 = arith.shrsi %47, %c8 : index
        %49 = arith.cmpi sle, %46, %c6291456 : index
        %50 = arith.select %49, %42, %48 : index
        %51 = arith.cmpi sle, %42, %c8388608 : index
        %52 = arith.select %51, %c0, %50 : index
        %53 = arith.muli %52, %c198 : index
        %54 = arith.shrsi %53, %c14 : index
        %55 = arith.addi %34, %54 : index
        %56 = arith.cmpi sle, %46, %c100663296 : index
        %57 = arith.select %56, %42, %48 : index
        %58 = arith.cmpi sle, %42, %c134217728 : index
        %59 = arith.select %58, %c0, %57 : index
        %60 = arith.muli %59, %c132 : index
        %61 = arith.shrsi %60, %c14 : index
        %62 = arith.addi %55, %61 : index
        %63 = arith.muli %1, %c256 : index
        %64 = arith.shrsi %63, %c15 : index
        %65 = arith.minsi %64, %c256 : index
        %66 = arith.muli %65, %65 : index
        %67 = arith.shrsi %66, %c8 : index
        %68 = arith.muli %17, %67 : index
        %69 = arith.shrsi %68, %c8 : index
        %70 = arith.muli %69, %c282 : index
        %71 = arith.shrsi %70, %c8 : index
        %72 = arith.addi %62, %71 : index
        %73 = arith.muli %72, %c248 : index
        %74 = arith.shrsi %73, %c8 : index
        %75 = arith.cmpi sle, %74, %c89088 : index
        %76 = arith.select %75, %c0, %c256 : index
        %77 = arith.shrsi %76, %c8 : index
        %78 = arith.cmpi ne, %77, %c0 : index
        %79:3 = scf.if %78 -> (index, index, index) {
          %80 = arith.divui %1, %c512 : index
          %81 = arith.shli %80, %c8 : index
          %82 = arith.muli %81, %c2 : index
          %83 = arith.subi %1, %82 : index
          %84 = arith.minsi %83, %c1792 : index
          %85 = arith.addi %81, %84 : index
          %86 = arith.muli %1, %85 : index
          %87 = arith.shrsi %86, %c8 : index
          %88 = arith.muli %87, %c159 : index
          %89 = arith.shrsi %88, %c9 : index
          %90 = arith.muli %81, %c4 : index
          %91 = arith.muli %84, %c5 : index
          %92 = arith.addi %90, %91 : index
          %93 = arith.muli %1, %92 : index
          %94 = arith.shrsi %93, %c8 : index
          %95 = arith.muli %94, %c150 : index
          %96 = arith.shrsi %95, %c10 : index
          %97 = arith.addi %89, %96 : index
          %98 = arith.muli %1, %c2 : index
          %99 = arith.muli %98, %c342 : index
          %100 = arith.shrsi %99, %c7 : index
          %101 = arith.addi %97, %100 : index
          %102 = arith.addi %1, %c256 : index
          %103 = arith.divui %102, %c512 : index
          %104 = arith.shli %103, %c8 : index
          %105 = arith.subi %104, %c256 : index
          %106 = arith.addi %105, %c256 : index
          %107 = arith.muli %106, %39 : index
          %108 = arith.shrsi %107, %c8 : index
          %109 = arith.muli %39, %104 : index
          %110 = arith.shrsi %109, %c8 : index
          %111 = arith.cmpi sle, %39, %c6291456 : index
          %112 = arith.select %111, %108, %110 : index
          %113 = arith.muli %112, %c2 : index
          %114 = arith.cmpi sle, %108, %c8388608 : index
          %115 = arith.select %114, %c0, %113 : index
          %116 = arith.muli %115, %c198 : index
          %117 = arith.shrsi %116, %c14 : index
          %118 = arith.addi %101, %117 : index
          %119 = arith.cmpi sle, %39, %c100663296 : index
          %120 = arith.select %119, %108, %110 : index
          %121 = arith.muli %120, %c2 : index
          %122 = arith.cmpi sle, %108, %c134217728 : index
          %123 = arith.select %122, %c0, %121 : index
          %124 = arith.muli %123, %c132 : index
          %125 = arith.shrsi %124, %c14 : index
          %126 = arith.addi %118, %125 : index
          %127 = arith.maxsi %1, %c256 : index
          %128 = arith.addi %127, %c256 : index
          %129 = arith.divui %128, %c512 : index
          %130 = arith.shli %129, %c8 : index
          %131 = arith.muli %130, %c192 : index
          %132 = arith.shrsi %131, %c8 : index
          %133 = arith.addi %127, %c1792 : index
          %134 = arith.divui %133, %c2048 : index
          %135 = arith.shli %134, %c8 : index
          %136 = arith.muli %135, %c256 : index
          %137 = arith.shrsi %136, %c10 : index
          %138 = arith.addi %132, %137 : index
          %139 = arith.shli %138, %c8 : index
          %140 = arith.maxsi %127, %c1 : index
          %141 = arith.divui %139, %140 : index
          %142 = arith.muli %126, %141 : index
          %143 = arith.shrsi %142, %c8 : index
          %144 = arith.addi %143, %c3379200 : index
          %145 = arith.muli %39, %1 : index
          %146 = arith.shrsi %145, %c8 : index
          %147 = arith.cmpi sle, %39, %c6291456 : index
          %148 = arith.select %147, %41, %146 : index
          %149 = arith.cmpi sle, %41, %c8388608 : index
          %150 = arith.select %149, %c0, %148 : index
          %151 = arith.muli %150, %c198 : index
          %152 = arith.shrsi %151, %c14 : index
          %153 = arith.addi %101, %152 : index
          %154 = arith.cmpi sle, %39, %c100663296 : index
          %155 = arith.select %154, %41, %146 : index
          %156 = arith.cmpi sle, %41, %c134217728 : index
          %157 = arith.select %156, %c0, %155 : index
          %158 = arith.muli %157, %c132 : index
          %159 = arith.shrsi %158, %c14 : index
          %160 = arith.addi %153, %159 : index
          %161 = arith.cmpi sle, %144, %160 : index
          %162 = arith.select %161, %c0, %c256 : index
          %163 = arith.shrsi %162, %c8 : index
          %164 = arith.shrsi %162, %c8 : index
          scf.yield %c1, %163, %164 : index, index, index
        } else {
          scf.yield %c1, %c1, %c1 : index, index, index
        }
        scf.yield %79#0, %79#1, %79#2 : index, index, index
      } else {
        scf.yield %c1, %c1, %c1 : index, index, index
      }
      scf.yield %24#0, %24#1, %24#2 : index, index, index
    } else {
      scf.yield %c1, %c0, %c0 : index, index, index
    }
    poly.nest(%arg0) attributes {poly.spent = 2200 : i64} {
      poly.statement "[p0] -> { S0[i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }" at [0, 0, 0] {
        %16 = poly.apply #map6
        %17 = arith.index_cast %16 : index to i32
        poly.store %17, %alloc at #map5 : memref<?x?xi32>
      }
      poly.statement "[p0] -> { S1[i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }" at [0, 0, 1] {
        %16 = poly.apply #map6
        %17 = arith.index_cast %16 : index to i32
        poly.store %17, %alloc_0 at #map7 : memref<?x?xi32>
      }
      poly.yield
    } schedule {
      poly.sequence {
        poly.filter "[p0] -> { S0[i0, i1] }" {
          poly.group "S0" possible {
            poly.versions %14#1 {
              poly.filter "[p0] -> { S0[i0, i1] }" {
                poly.tile parallel ["[p0] -> { S0[i0, i1] -> [(i0)] }"] by [0] attributes {threshold = 0 : i64} {
                  poly.band ["[p0] -> { S0[i0, i1] -> [(i0)] }"] {
                    poly.vectorize 2 {
                      poly.band ["[p0] -> { S0[i0, i1] -> [(i1)] }"] attributes {coincident = array<i64: 1>} {
                      }
                    }
                  }
                }
              }
              poly.filter "[p0] -> { S0[i0, i1] }" {
                poly.band ["[p0] -> { S0[i0, i1] -> [(i0)] }"] {
                  poly.vectorize 2 {
                    poly.band ["[p0] -> { S0[i0, i1] -> [(i1)] }"] attributes {coincident = array<i64: 1>} {
                    }
                  }
                }
              }
            }
          }
        }
        poly.filter "[p0] -> { S1[i0, i1] }" {
          poly.group "S1" possible {
            poly.versions %14#2 {
              poly.filter "[p0] -> { S1[i0, i1] }" {
                poly.tile parallel ["[p0] -> { S1[i0, i1] -> [(i1)] }"] by [0] attributes {threshold = 0 : i64} {
                  poly.band ["[p0] -> { S1[i0, i1] -> [(i1)] }"] {
                    poly.vectorize 2 {
                      poly.band ["[p0] -> { S1[i0, i1] -> [(i0)] }"] attributes {coincident = array<i64: 1>} {
                      }
                    }
                  }
                }
              }
              poly.filter "[p0] -> { S1[i0, i1] }" {
                poly.band ["[p0] -> { S1[i0, i1] -> [(i1)] }"] {
                  poly.vectorize 2 {
                    poly.band ["[p0] -> { S1[i0, i1] -> [(i0)] }"] attributes {coincident = array<i64: 1>} {
                    }
                  }
                }
              }
            }
          }
        }
      }
    } original {
      affine.for %arg1 = 0 to %arg0 {
        affine.for %arg2 = 0 to %arg0 {
          %16 = affine.apply #map8(%arg1, %arg2)
          %17 = arith.index_cast %16 : index to i32
          affine.store %17, %alloc[%arg1, %arg2] : memref<?x?xi32>
          affine.store %17, %alloc_0[%arg2, %arg1] : memref<?x?xi32>
        }
      }
      poly.yield
    }
    call @product(%arg0, %alloc, %alloc, %alloc_0) : (index, memref<?x?xi32>, memref<?x?xi32>, memref<?x?xi32>) -> ()
    call @relax(%arg0, %alloc_0) : (index, memref<?x?xi32>) -> ()
    %15 = affine.load %alloc_0[symbol(%arg0) - 1, symbol(%arg0) - 1] : memref<?x?xi32>
    vector.print %15 : i32
    memref.dealloc %alloc : memref<?x?xi32>
    memref.dealloc %alloc_0 : memref<?x?xi32>
    return
  }
  func.func @main() {
    %c5 = arith.constant 5 : index
    %c203 = arith.constant 203 : index
    call @check(%c5) : (index) -> ()
    call @check(%c203) : (index) -> ()
    return
  }
}

