// What xsimd has no word for that holds from 8.1 to 14, in 64-bit NEON. A quad is four neighbouring lanes.
using Arch = xsimd::neon64;
using Floats = xsimd::batch<float, Arch>;
using Ints = xsimd::batch<std::int32_t, Arch>;

inline Floats as_floats(Ints v) { return vreinterpretq_f32_s32(v); }
inline Ints as_ints(Floats v) { return vreinterpretq_s32_f32(v); }

inline Floats narrow_difference(const double* p, double origin) {
    const float64x2_t o = vdupq_n_f64(origin);
    return vcvt_high_f32_f64(vcvt_f32_f64(vsubq_f64(vld1q_f64(p), o)), vsubq_f64(vld1q_f64(p + 2), o));
}

inline Floats load_quads(const float* low, const float* /*high*/) { return vld1q_f32(low); }
inline void store_quads(float* low, float* /*high*/, Floats v) { vst1q_f32(low, v); }
inline Floats repeat_quad(const float* p) { return vld1q_f32(p); }
inline void regroup_quads(Floats& /*a*/, Floats& /*b*/) {}

inline void transpose_quads(Floats* r) {
    const float32x4_t a = vzip1q_f32(r[0], r[2]);
    const float32x4_t b = vzip2q_f32(r[0], r[2]);
    const float32x4_t c = vzip1q_f32(r[1], r[3]);
    const float32x4_t d = vzip2q_f32(r[1], r[3]);
    r[0] = vzip1q_f32(a, c);
    r[1] = vzip2q_f32(a, c);
    r[2] = vzip1q_f32(b, d);
    r[3] = vzip2q_f32(b, d);
}

inline Floats sum_quads(const Floats* r) { return vpaddq_f32(vpaddq_f32(r[0], r[1]), vpaddq_f32(r[2], r[3])); }

inline Floats select_by_sign(Floats sign, Floats negative, Floats positive) {
    return vbslq_f32(vcltzq_s32(vreinterpretq_s32_f32(sign)), negative, positive);
}

inline Floats rough_inverse_root(Floats v) {
    const float32x4_t guess = vrsqrteq_f32(v);  // only 8 bits
    return vmulq_f32(guess, vrsqrtsq_f32(vmulq_f32(v, guess), guess));
}

inline float largest(Floats v) { return vmaxvq_f32(v); }
inline void prefetch(const float* p) { __builtin_prefetch(p); }

// ---- 16-bit lanes
using Shorts = int16x8_t;

inline Shorts load_shorts(const std::int16_t* p) { return vld1q_s16(p); }
inline Ints load_widened(const std::int16_t* p) { return vmovl_s16(vld1_s16(p)); }

template <int Lane>
inline Shorts spread_high_half(Ints v) {
    return vdupq_laneq_s16(vreinterpretq_s16_s32(v), 2 * Lane + 1);
}

inline Shorts add_high_product(Shorts base, Shorts a, Shorts b) { return vsraq_n_s16(base, vqdmulhq_s16(a, b), 1); }
inline Ints multiply_pairs(Shorts a, Shorts b) {
    return vmlal_high_s16(vmull_s16(vget_low_s16(a), vget_low_s16(b)), a, b);
}
inline Ints sum_each(const Ints* r) { return vpaddq_s32(vpaddq_s32(r[0], r[1]), vpaddq_s32(r[2], r[3])); }
