module {
  ssa.func external @main() attributes {skewer.signature = () -> ()} {
    %0 = ssa.constant 1 : i64
    %1 = ssa.constant 2 : i64
    %2 = ssa.constant 7 : i32
    %3 = ssa.constant dense<[1, 2, 3]> : vector<3xi32>
    %4 = ssa.constant dense<[4, 5, 6]> : vector<3xi32>
    %5 = ssa.constant dense<[10, -20]> : vector<2xi32>
    %6 = ssa.shuffle %3, %4 [0, 3] : vector<3xi32> to vector<2xi32>
    %7 = ssa.shuffle %3, %4 [1, 4] : vector<3xi32> to vector<2xi32>
    %8 = ssa.shuffle %3, %4 [2, 5] : vector<3xi32> to vector<2xi32>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %9 = ssa.constant 0 : i64
    %10 = ssa.extract %6[%9] : vector<2xi32>
    %11 = ssa.sext %10 : i32 to i64
    ssa.call @printI64(%11) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %12 = ssa.extract %6[%0] : vector<2xi32>
    %13 = ssa.sext %12 : i32 to i64
    ssa.call @printI64(%13) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %14 = ssa.extract %7[%9] : vector<2xi32>
    %15 = ssa.sext %14 : i32 to i64
    ssa.call @printI64(%15) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %16 = ssa.extract %7[%0] : vector<2xi32>
    %17 = ssa.sext %16 : i32 to i64
    ssa.call @printI64(%17) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %18 = ssa.extract %8[%9] : vector<2xi32>
    %19 = ssa.sext %18 : i32 to i64
    ssa.call @printI64(%19) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %20 = ssa.extract %8[%0] : vector<2xi32>
    %21 = ssa.sext %20 : i32 to i64
    ssa.call @printI64(%21) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %22 = ssa.shuffle %3, %3 [0, 1] : vector<3xi32> to vector<2xi32>
    %23 = ssa.shuffle %3, %4 [2, 3] : vector<3xi32> to vector<2xi32>
    %24 = ssa.shuffle %4, %4 [1, 2] : vector<3xi32> to vector<2xi32>
    %25 = ssa.extract %22[%9] : vector<2xi32>
    %26 = ssa.extract %23[%9] : vector<2xi32>
    %27 = ssa.extract %24[%9] : vector<2xi32>
    %28 = ssa.splat %25 : vector<3xi32>
    %29 = ssa.insert %26, %28[%0] : vector<3xi32>
    %30 = ssa.insert %27, %29[%1] : vector<3xi32>
    %31 = ssa.extract %22[%0] : vector<2xi32>
    %32 = ssa.extract %23[%0] : vector<2xi32>
    %33 = ssa.extract %24[%0] : vector<2xi32>
    %34 = ssa.splat %31 : vector<3xi32>
    %35 = ssa.insert %32, %34[%0] : vector<3xi32>
    %36 = ssa.insert %33, %35[%1] : vector<3xi32>
    %37 = ssa.extract %22[%9] : vector<2xi32>
    %38 = ssa.extract %23[%9] : vector<2xi32>
    %39 = ssa.extract %24[%9] : vector<2xi32>
    %40 = ssa.splat %37 : vector<3xi32>
    %41 = ssa.insert %38, %40[%0] : vector<3xi32>
    %42 = ssa.insert %39, %41[%1] : vector<3xi32>
    %43 = ssa.extract %22[%0] : vector<2xi32>
    %44 = ssa.extract %23[%0] : vector<2xi32>
    %45 = ssa.extract %24[%0] : vector<2xi32>
    %46 = ssa.splat %43 : vector<3xi32>
    %47 = ssa.insert %44, %46[%0] : vector<3xi32>
    %48 = ssa.insert %45, %47[%1] : vector<3xi32>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %49 = ssa.extract %30[%9] : vector<3xi32>
    %50 = ssa.sext %49 : i32 to i64
    ssa.call @printI64(%50) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %51 = ssa.extract %30[%0] : vector<3xi32>
    %52 = ssa.sext %51 : i32 to i64
    ssa.call @printI64(%52) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %53 = ssa.extract %30[%1] : vector<3xi32>
    %54 = ssa.sext %53 : i32 to i64
    ssa.call @printI64(%54) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %55 = ssa.extract %36[%9] : vector<3xi32>
    %56 = ssa.sext %55 : i32 to i64
    ssa.call @printI64(%56) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %57 = ssa.extract %36[%0] : vector<3xi32>
    %58 = ssa.sext %57 : i32 to i64
    ssa.call @printI64(%58) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %59 = ssa.extract %36[%1] : vector<3xi32>
    %60 = ssa.sext %59 : i32 to i64
    ssa.call @printI64(%60) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %61 = ssa.extract %42[%9] : vector<3xi32>
    %62 = ssa.sext %61 : i32 to i64
    ssa.call @printI64(%62) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %63 = ssa.extract %42[%0] : vector<3xi32>
    %64 = ssa.sext %63 : i32 to i64
    ssa.call @printI64(%64) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %65 = ssa.extract %42[%1] : vector<3xi32>
    %66 = ssa.sext %65 : i32 to i64
    ssa.call @printI64(%66) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %67 = ssa.extract %48[%9] : vector<3xi32>
    %68 = ssa.sext %67 : i32 to i64
    ssa.call @printI64(%68) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %69 = ssa.extract %48[%0] : vector<3xi32>
    %70 = ssa.sext %69 : i32 to i64
    ssa.call @printI64(%70) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %71 = ssa.extract %48[%1] : vector<3xi32>
    %72 = ssa.sext %71 : i32 to i64
    ssa.call @printI64(%72) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %73 = ssa.shuffle %3, %3 [1, 2] : vector<3xi32> to vector<2xi32>
    %74 = ssa.shuffle %4, %4 [1, 2] : vector<3xi32> to vector<2xi32>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %75 = ssa.extract %73[%9] : vector<2xi32>
    %76 = ssa.sext %75 : i32 to i64
    ssa.call @printI64(%76) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %77 = ssa.extract %73[%0] : vector<2xi32>
    %78 = ssa.sext %77 : i32 to i64
    ssa.call @printI64(%78) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %79 = ssa.extract %74[%9] : vector<2xi32>
    %80 = ssa.sext %79 : i32 to i64
    ssa.call @printI64(%80) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %81 = ssa.extract %74[%0] : vector<2xi32>
    %82 = ssa.sext %81 : i32 to i64
    ssa.call @printI64(%82) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %83 = ssa.extract %4[%9] : vector<3xi32>
    %84 = ssa.extract %5[%9] : vector<2xi32>
    %85 = ssa.extract %5[%0] : vector<2xi32>
    %86 = ssa.splat %83 : vector<3xi32>
    %87 = ssa.insert %84, %86[%0] : vector<3xi32>
    %88 = ssa.insert %85, %87[%1] : vector<3xi32>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %89 = ssa.extract %3[%9] : vector<3xi32>
    %90 = ssa.sext %89 : i32 to i64
    ssa.call @printI64(%90) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %91 = ssa.extract %3[%0] : vector<3xi32>
    %92 = ssa.sext %91 : i32 to i64
    ssa.call @printI64(%92) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %93 = ssa.extract %3[%1] : vector<3xi32>
    %94 = ssa.sext %93 : i32 to i64
    ssa.call @printI64(%94) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %95 = ssa.extract %88[%9] : vector<3xi32>
    %96 = ssa.sext %95 : i32 to i64
    ssa.call @printI64(%96) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %97 = ssa.extract %88[%0] : vector<3xi32>
    %98 = ssa.sext %97 : i32 to i64
    ssa.call @printI64(%98) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %99 = ssa.extract %88[%1] : vector<3xi32>
    %100 = ssa.sext %99 : i32 to i64
    ssa.call @printI64(%100) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %101 = ssa.extract %8[%9] : vector<2xi32>
    %102 = ssa.sext %101 : i32 to i64
    ssa.call @printI64(%102) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %103 = ssa.extract %8[%0] : vector<2xi32>
    %104 = ssa.sext %103 : i32 to i64
    ssa.call @printI64(%104) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %105 = ssa.extract %73[%9] : vector<2xi32>
    %106 = ssa.sext %105 : i32 to i64
    ssa.call @printI64(%106) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %107 = ssa.extract %73[%0] : vector<2xi32>
    %108 = ssa.sext %107 : i32 to i64
    ssa.call @printI64(%108) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %109 = ssa.extract %6[%9] : vector<2xi32>
    %110 = ssa.sext %109 : i32 to i64
    ssa.call @printI64(%110) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %111 = ssa.extract %6[%0] : vector<2xi32>
    %112 = ssa.sext %111 : i32 to i64
    ssa.call @printI64(%112) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %113 = ssa.shuffle %3, %3 [0, 0, 1, 1, 2, 2] : vector<3xi32> to vector<6xi32>
    %114 = ssa.shuffle %4, %88 [0, 3, 1, 4, 2, 5] : vector<3xi32> to vector<6xi32>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %115 = ssa.extract %113[%9] : vector<6xi32>
    %116 = ssa.sext %115 : i32 to i64
    ssa.call @printI64(%116) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %117 = ssa.extract %113[%0] : vector<6xi32>
    %118 = ssa.sext %117 : i32 to i64
    ssa.call @printI64(%118) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %119 = ssa.extract %113[%1] : vector<6xi32>
    %120 = ssa.sext %119 : i32 to i64
    ssa.call @printI64(%120) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %121 = ssa.constant 3 : i64
    %122 = ssa.extract %113[%121] : vector<6xi32>
    %123 = ssa.sext %122 : i32 to i64
    ssa.call @printI64(%123) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %124 = ssa.constant 4 : i64
    %125 = ssa.extract %113[%124] : vector<6xi32>
    %126 = ssa.sext %125 : i32 to i64
    ssa.call @printI64(%126) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %127 = ssa.constant 5 : i64
    %128 = ssa.extract %113[%127] : vector<6xi32>
    %129 = ssa.sext %128 : i32 to i64
    ssa.call @printI64(%129) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %130 = ssa.extract %114[%9] : vector<6xi32>
    %131 = ssa.sext %130 : i32 to i64
    ssa.call @printI64(%131) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %132 = ssa.extract %114[%0] : vector<6xi32>
    %133 = ssa.sext %132 : i32 to i64
    ssa.call @printI64(%133) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %134 = ssa.extract %114[%1] : vector<6xi32>
    %135 = ssa.sext %134 : i32 to i64
    ssa.call @printI64(%135) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %136 = ssa.extract %114[%121] : vector<6xi32>
    %137 = ssa.sext %136 : i32 to i64
    ssa.call @printI64(%137) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %138 = ssa.extract %114[%124] : vector<6xi32>
    %139 = ssa.sext %138 : i32 to i64
    ssa.call @printI64(%139) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %140 = ssa.extract %114[%127] : vector<6xi32>
    %141 = ssa.sext %140 : i32 to i64
    ssa.call @printI64(%141) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %142 = ssa.shuffle %113, %113 [1, 3, 5] : vector<6xi32> to vector<3xi32>
    %143 = ssa.shuffle %114, %114 [1, 3, 5] : vector<6xi32> to vector<3xi32>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %144 = ssa.extract %142[%9] : vector<3xi32>
    %145 = ssa.sext %144 : i32 to i64
    ssa.call @printI64(%145) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %146 = ssa.extract %142[%0] : vector<3xi32>
    %147 = ssa.sext %146 : i32 to i64
    ssa.call @printI64(%147) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %148 = ssa.extract %142[%1] : vector<3xi32>
    %149 = ssa.sext %148 : i32 to i64
    ssa.call @printI64(%149) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %150 = ssa.extract %143[%9] : vector<3xi32>
    %151 = ssa.sext %150 : i32 to i64
    ssa.call @printI64(%151) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %152 = ssa.extract %143[%0] : vector<3xi32>
    %153 = ssa.sext %152 : i32 to i64
    ssa.call @printI64(%153) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %154 = ssa.extract %143[%1] : vector<3xi32>
    %155 = ssa.sext %154 : i32 to i64
    ssa.call @printI64(%155) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %156 = ssa.insert %2, %4[%1] : vector<3xi32>
    ssa.call @printOpen() : () -> ()
    %157 = ssa.extract %156[%9] : vector<3xi32>
    %158 = ssa.sext %157 : i32 to i64
    ssa.call @printI64(%158) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %159 = ssa.extract %156[%0] : vector<3xi32>
    %160 = ssa.sext %159 : i32 to i64
    ssa.call @printI64(%160) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %161 = ssa.extract %156[%1] : vector<3xi32>
    %162 = ssa.sext %161 : i32 to i64
    ssa.call @printI64(%162) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %163 = ssa.bitcast %73 : vector<2xi32> to vector<4xi16>
    %164 = ssa.bitcast %74 : vector<2xi32> to vector<4xi16>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %165 = ssa.extract %163[%9] : vector<4xi16>
    %166 = ssa.sext %165 : i16 to i64
    ssa.call @printI64(%166) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %167 = ssa.extract %163[%0] : vector<4xi16>
    %168 = ssa.sext %167 : i16 to i64
    ssa.call @printI64(%168) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %169 = ssa.extract %163[%1] : vector<4xi16>
    %170 = ssa.sext %169 : i16 to i64
    ssa.call @printI64(%170) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %171 = ssa.extract %163[%121] : vector<4xi16>
    %172 = ssa.sext %171 : i16 to i64
    ssa.call @printI64(%172) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %173 = ssa.extract %164[%9] : vector<4xi16>
    %174 = ssa.sext %173 : i16 to i64
    ssa.call @printI64(%174) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %175 = ssa.extract %164[%0] : vector<4xi16>
    %176 = ssa.sext %175 : i16 to i64
    ssa.call @printI64(%176) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %177 = ssa.extract %164[%1] : vector<4xi16>
    %178 = ssa.sext %177 : i16 to i64
    ssa.call @printI64(%178) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %179 = ssa.extract %164[%121] : vector<4xi16>
    %180 = ssa.sext %179 : i16 to i64
    ssa.call @printI64(%180) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %181 = ssa.constant dense<7> : vector<1xi32>
    ssa.call @printOpen() : () -> ()
    %182 = ssa.extract %181[%9] : vector<1xi32>
    %183 = ssa.sext %182 : i32 to i64
    ssa.call @printI64(%183) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %184 = ssa.constant dense<[0, 1, 2]> : vector<3xi64>
    %185 = ssa.constant dense<2> : vector<3xi64>
    %186 = ssa.icmp slt %184, %185 : vector<3xi64>
    %187 = ssa.constant dense<false> : vector<3xi1>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %188 = ssa.extract %186[%9] : vector<3xi1>
    %189 = ssa.zext %188 : i1 to i64
    ssa.call @printI64(%189) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %190 = ssa.extract %186[%0] : vector<3xi1>
    %191 = ssa.zext %190 : i1 to i64
    ssa.call @printI64(%191) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %192 = ssa.extract %186[%1] : vector<3xi1>
    %193 = ssa.zext %192 : i1 to i64
    ssa.call @printI64(%193) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %194 = ssa.extract %187[%9] : vector<3xi1>
    %195 = ssa.zext %194 : i1 to i64
    ssa.call @printI64(%195) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %196 = ssa.extract %187[%0] : vector<3xi1>
    %197 = ssa.zext %196 : i1 to i64
    ssa.call @printI64(%197) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %198 = ssa.extract %187[%1] : vector<3xi1>
    %199 = ssa.zext %198 : i1 to i64
    ssa.call @printI64(%199) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %200 = ssa.shuffle %3, %4 [0, 3] : vector<3xi32> to vector<2xi32>
    %201 = ssa.add %5, %200 : vector<2xi32>
    %202 = ssa.shuffle %3, %4 [1, 4] : vector<3xi32> to vector<2xi32>
    %203 = ssa.add %201, %202 : vector<2xi32>
    %204 = ssa.shuffle %3, %4 [2, 5] : vector<3xi32> to vector<2xi32>
    %205 = ssa.add %203, %204 : vector<2xi32>
    ssa.call @printOpen() : () -> ()
    %206 = ssa.extract %205[%9] : vector<2xi32>
    %207 = ssa.sext %206 : i32 to i64
    ssa.call @printI64(%207) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %208 = ssa.extract %205[%0] : vector<2xi32>
    %209 = ssa.sext %208 : i32 to i64
    ssa.call @printI64(%209) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %210 = ssa.shuffle %3, %4 [0, 3] : vector<3xi32> to vector<2xi32>
    %211 = ssa.mul %5, %210 : vector<2xi32>
    %212 = ssa.shuffle %186, %187 [0, 3] : vector<3xi1> to vector<2xi1>
    %213 = ssa.select %212, %211, %5 : vector<2xi1>, vector<2xi32>
    %214 = ssa.shuffle %3, %4 [1, 4] : vector<3xi32> to vector<2xi32>
    %215 = ssa.mul %213, %214 : vector<2xi32>
    %216 = ssa.shuffle %186, %187 [1, 4] : vector<3xi1> to vector<2xi1>
    %217 = ssa.select %216, %215, %213 : vector<2xi1>, vector<2xi32>
    %218 = ssa.shuffle %3, %4 [2, 5] : vector<3xi32> to vector<2xi32>
    %219 = ssa.mul %217, %218 : vector<2xi32>
    %220 = ssa.shuffle %186, %187 [2, 5] : vector<3xi1> to vector<2xi1>
    %221 = ssa.select %220, %219, %217 : vector<2xi1>, vector<2xi32>
    ssa.call @printOpen() : () -> ()
    %222 = ssa.extract %221[%9] : vector<2xi32>
    %223 = ssa.sext %222 : i32 to i64
    ssa.call @printI64(%223) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %224 = ssa.extract %221[%0] : vector<2xi32>
    %225 = ssa.sext %224 : i32 to i64
    ssa.call @printI64(%225) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %226 = ssa.extract %5[%9] : vector<2xi32>
    %227 = ssa.extract %5[%0] : vector<2xi32>
    %228 = ssa.umin %226, %227 : i32
    %229 = ssa.sext %228 : i32 to i64
    ssa.call @printI64(%229) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    %230 = ssa.extract %5[%9] : vector<2xi32>
    %231 = ssa.splat %230 : vector<3xi32>
    %232 = ssa.mul %231, %156 : vector<3xi32>
    %233 = ssa.add %3, %232 : vector<3xi32>
    %234 = ssa.extract %5[%0] : vector<2xi32>
    %235 = ssa.splat %234 : vector<3xi32>
    %236 = ssa.mul %235, %156 : vector<3xi32>
    %237 = ssa.add %4, %236 : vector<3xi32>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %238 = ssa.extract %233[%9] : vector<3xi32>
    %239 = ssa.sext %238 : i32 to i64
    ssa.call @printI64(%239) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %240 = ssa.extract %233[%0] : vector<3xi32>
    %241 = ssa.sext %240 : i32 to i64
    ssa.call @printI64(%241) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %242 = ssa.extract %233[%1] : vector<3xi32>
    %243 = ssa.sext %242 : i32 to i64
    ssa.call @printI64(%243) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %244 = ssa.extract %237[%9] : vector<3xi32>
    %245 = ssa.sext %244 : i32 to i64
    ssa.call @printI64(%245) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %246 = ssa.extract %237[%0] : vector<3xi32>
    %247 = ssa.sext %246 : i32 to i64
    ssa.call @printI64(%247) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %248 = ssa.extract %237[%1] : vector<3xi32>
    %249 = ssa.sext %248 : i32 to i64
    ssa.call @printI64(%249) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %250 = ssa.shuffle %3, %88 [0, 3] : vector<3xi32> to vector<2xi32>
    %251 = ssa.extract %6[%9] : vector<2xi32>
    %252 = ssa.splat %251 : vector<2xi32>
    %253 = ssa.mul %250, %252 : vector<2xi32>
    %254 = ssa.add %73, %253 : vector<2xi32>
    %255 = ssa.shuffle %3, %88 [1, 4] : vector<3xi32> to vector<2xi32>
    %256 = ssa.extract %7[%9] : vector<2xi32>
    %257 = ssa.splat %256 : vector<2xi32>
    %258 = ssa.mul %255, %257 : vector<2xi32>
    %259 = ssa.add %254, %258 : vector<2xi32>
    %260 = ssa.shuffle %3, %88 [2, 5] : vector<3xi32> to vector<2xi32>
    %261 = ssa.extract %8[%9] : vector<2xi32>
    %262 = ssa.splat %261 : vector<2xi32>
    %263 = ssa.mul %260, %262 : vector<2xi32>
    %264 = ssa.add %259, %263 : vector<2xi32>
    %265 = ssa.shuffle %3, %88 [0, 3] : vector<3xi32> to vector<2xi32>
    %266 = ssa.extract %6[%0] : vector<2xi32>
    %267 = ssa.splat %266 : vector<2xi32>
    %268 = ssa.mul %265, %267 : vector<2xi32>
    %269 = ssa.add %74, %268 : vector<2xi32>
    %270 = ssa.shuffle %3, %88 [1, 4] : vector<3xi32> to vector<2xi32>
    %271 = ssa.extract %7[%0] : vector<2xi32>
    %272 = ssa.splat %271 : vector<2xi32>
    %273 = ssa.mul %270, %272 : vector<2xi32>
    %274 = ssa.add %269, %273 : vector<2xi32>
    %275 = ssa.shuffle %3, %88 [2, 5] : vector<3xi32> to vector<2xi32>
    %276 = ssa.extract %8[%0] : vector<2xi32>
    %277 = ssa.splat %276 : vector<2xi32>
    %278 = ssa.mul %275, %277 : vector<2xi32>
    %279 = ssa.add %274, %278 : vector<2xi32>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %280 = ssa.extract %264[%9] : vector<2xi32>
    %281 = ssa.sext %280 : i32 to i64
    ssa.call @printI64(%281) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %282 = ssa.extract %264[%0] : vector<2xi32>
    %283 = ssa.sext %282 : i32 to i64
    ssa.call @printI64(%283) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %284 = ssa.extract %279[%9] : vector<2xi32>
    %285 = ssa.sext %284 : i32 to i64
    ssa.call @printI64(%285) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %286 = ssa.extract %279[%0] : vector<2xi32>
    %287 = ssa.sext %286 : i32 to i64
    ssa.call @printI64(%287) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %288 = ssa.shuffle %3, %4 [0, 3] : vector<3xi32> to vector<2xi32>
    %289 = ssa.add %5, %288 : vector<2xi32>
    %290 = ssa.shuffle %3, %4 [1, 4] : vector<3xi32> to vector<2xi32>
    %291 = ssa.add %289, %290 : vector<2xi32>
    %292 = ssa.extract %5[%9] : vector<2xi32>
    %293 = ssa.extract %289[%9] : vector<2xi32>
    %294 = ssa.extract %291[%9] : vector<2xi32>
    %295 = ssa.splat %292 : vector<3xi32>
    %296 = ssa.insert %293, %295[%0] : vector<3xi32>
    %297 = ssa.insert %294, %296[%1] : vector<3xi32>
    %298 = ssa.extract %5[%0] : vector<2xi32>
    %299 = ssa.extract %289[%0] : vector<2xi32>
    %300 = ssa.extract %291[%0] : vector<2xi32>
    %301 = ssa.splat %298 : vector<3xi32>
    %302 = ssa.insert %299, %301[%0] : vector<3xi32>
    %303 = ssa.insert %300, %302[%1] : vector<3xi32>
    ssa.call @printOpen() : () -> ()
    ssa.call @printOpen() : () -> ()
    %304 = ssa.extract %297[%9] : vector<3xi32>
    %305 = ssa.sext %304 : i32 to i64
    ssa.call @printI64(%305) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %306 = ssa.extract %297[%0] : vector<3xi32>
    %307 = ssa.sext %306 : i32 to i64
    ssa.call @printI64(%307) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %308 = ssa.extract %297[%1] : vector<3xi32>
    %309 = ssa.sext %308 : i32 to i64
    ssa.call @printI64(%309) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printComma() : () -> ()
    ssa.call @printOpen() : () -> ()
    %310 = ssa.extract %303[%9] : vector<3xi32>
    %311 = ssa.sext %310 : i32 to i64
    ssa.call @printI64(%311) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %312 = ssa.extract %303[%0] : vector<3xi32>
    %313 = ssa.sext %312 : i32 to i64
    ssa.call @printI64(%313) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %314 = ssa.extract %303[%1] : vector<3xi32>
    %315 = ssa.sext %314 : i32 to i64
    ssa.call @printI64(%315) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    ssa.call @printOpen() : () -> ()
    %316 = ssa.extract %291[%9] : vector<2xi32>
    %317 = ssa.sext %316 : i32 to i64
    ssa.call @printI64(%317) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %318 = ssa.extract %291[%0] : vector<2xi32>
    %319 = ssa.sext %318 : i32 to i64
    ssa.call @printI64(%319) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    ssa.return
  }
  ssa.func external @printOpen()
  ssa.func external @printI64(i64)
  ssa.func external @printComma()
  ssa.func external @printClose()
  ssa.func external @printNewline()
}

