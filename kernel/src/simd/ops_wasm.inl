// What xsimd has no word for, in WebAssembly's 128-bit SIMD. A quad is four neighbouring lanes.
using Arch = xsimd::wasm;
using Floats = xsimd::batch<float, Arch>;
using Ints = xsimd::batch<std::int32_t, Arch>;

inline Floats as_floats(Ints v) { return v128_t(v); }
inline Ints as_ints(Floats v) { return v128_t(v); }

inline Floats narrow_difference(const double* p, double origin) {
    const v128_t o = wasm_f64x2_splat(origin);
    const v128_t low = wasm_f32x4_demote_f64x2_zero(wasm_f64x2_sub(wasm_v128_load(p), o));
    const v128_t high = wasm_f32x4_demote_f64x2_zero(wasm_f64x2_sub(wasm_v128_load(p + 2), o));
    return wasm_i64x2_shuffle(low, high, 0, 2);
}

inline Floats load_quads(const float* low, const float* /*high*/) { return wasm_v128_load(low); }
inline void store_quads(float* low, float* /*high*/, Floats v) { wasm_v128_store(low, v); }
inline Floats repeat_quad(const float* p) { return wasm_v128_load(p); }
inline void regroup_quads(Floats& /*a*/, Floats& /*b*/) {}

// Browsers turn each of these shuffles into one instruction, on x86 and on Arm.
inline v128_t zip_low(v128_t a, v128_t b) { return wasm_i32x4_shuffle(a, b, 0, 4, 1, 5); }
inline v128_t zip_high(v128_t a, v128_t b) { return wasm_i32x4_shuffle(a, b, 2, 6, 3, 7); }
inline v128_t low_halves(v128_t a, v128_t b) { return wasm_i64x2_shuffle(a, b, 0, 2); }
inline v128_t high_halves(v128_t a, v128_t b) { return wasm_i64x2_shuffle(a, b, 1, 3); }

inline void transpose_quads(Floats* r) {
    const v128_t a = zip_low(r[0], r[1]);
    const v128_t b = zip_high(r[0], r[1]);
    const v128_t c = zip_low(r[2], r[3]);
    const v128_t d = zip_high(r[2], r[3]);
    r[0] = low_halves(a, c);
    r[1] = high_halves(a, c);
    r[2] = low_halves(b, d);
    r[3] = high_halves(b, d);
}

inline Floats sum_quads(const Floats* r) {
    const v128_t a = wasm_f32x4_add(zip_low(r[0], r[1]), zip_high(r[0], r[1]));
    const v128_t b = wasm_f32x4_add(zip_low(r[2], r[3]), zip_high(r[2], r[3]));
    return wasm_f32x4_add(low_halves(a, b), high_halves(a, b));
}

inline Floats select_by_sign(Floats sign, Floats negative, Floats positive) {
    return wasm_v128_bitselect(negative, positive, wasm_i32x4_shr(sign, 31));
}

/// WebAssembly has no estimate, since CPUs differ in theirs.
inline Floats rough_inverse_root(Floats v) { return wasm_f32x4_div(wasm_f32x4_splat(1), wasm_f32x4_sqrt(v)); }

inline float largest(Floats v) {
    const v128_t half = wasm_f32x4_pmax(v, high_halves(v, v));
    return wasm_f32x4_extract_lane(wasm_f32x4_pmax(half, wasm_i32x4_shuffle(half, half, 1, 1, 1, 1)), 0);
}

inline void prefetch(const float* /*p*/) {}

// ---- 16-bit lanes
using Shorts = v128_t;

inline Shorts load_shorts(const std::int16_t* p) { return wasm_v128_load(p); }
inline Ints load_widened(const std::int16_t* p) { return wasm_i32x4_load16x4(p); }

template <int Lane>
inline Shorts spread_high_half(Ints v) {
    constexpr int kHalf = 2 * Lane + 1;
    return wasm_i16x8_shuffle(v, v, kHalf, kHalf, kHalf, kHalf, kHalf, kHalf, kHalf, kHalf);
}

/// The rounding multiply is one instruction, but would not give the integers that the other instruction sets get.
inline Shorts add_high_product(Shorts base, Shorts a, Shorts b) {
    const v128_t low = wasm_i32x4_shr(wasm_i32x4_extmul_low_i16x8(a, b), 16);
    const v128_t high = wasm_i32x4_shr(wasm_i32x4_extmul_high_i16x8(a, b), 16);
    return wasm_i16x8_add(wasm_i16x8_narrow_i32x4(low, high), base);
}
inline Ints multiply_pairs(Shorts a, Shorts b) { return wasm_i32x4_dot_i16x8(a, b); }

inline Ints sum_each(const Ints* r) {
    const v128_t a = wasm_i32x4_add(zip_low(r[0], r[1]), zip_high(r[0], r[1]));
    const v128_t b = wasm_i32x4_add(zip_low(r[2], r[3]), zip_high(r[2], r[3]));
    return wasm_i32x4_add(low_halves(a, b), high_halves(a, b));
}
