// What xsimd has no word for that holds from 8.1 to 14, in SSE2. A quad is four neighbouring lanes.
using Arch = xsimd::sse2;
using Floats = xsimd::batch<float, Arch>;
using Ints = xsimd::batch<std::int32_t, Arch>;

inline Floats as_floats(Ints v) { return _mm_castsi128_ps(v); }
inline Ints as_ints(Floats v) { return _mm_castps_si128(v); }

inline Floats narrow_difference(const double* p, double origin) {
    const __m128d o = _mm_set1_pd(origin);
    return _mm_movelh_ps(_mm_cvtpd_ps(_mm_sub_pd(_mm_loadu_pd(p), o)),
                         _mm_cvtpd_ps(_mm_sub_pd(_mm_loadu_pd(p + 2), o)));
}

inline Floats load_quads(const float* low, const float* /*high*/) { return _mm_loadu_ps(low); }
inline void store_quads(float* low, float* /*high*/, Floats v) { _mm_storeu_ps(low, v); }
inline Floats repeat_quad(const float* p) { return _mm_loadu_ps(p); }
inline void regroup_quads(Floats& /*a*/, Floats& /*b*/) {}

inline void transpose_quads(Floats* r) {
    const __m128 a = _mm_unpacklo_ps(r[0], r[1]);
    const __m128 b = _mm_unpackhi_ps(r[0], r[1]);
    const __m128 c = _mm_unpacklo_ps(r[2], r[3]);
    const __m128 d = _mm_unpackhi_ps(r[2], r[3]);
    r[0] = _mm_movelh_ps(a, c);
    r[1] = _mm_movehl_ps(c, a);
    r[2] = _mm_movelh_ps(b, d);
    r[3] = _mm_movehl_ps(d, b);
}

inline Floats sum_quads(const Floats* r) {
    const __m128 a = _mm_add_ps(_mm_unpacklo_ps(r[0], r[1]), _mm_unpackhi_ps(r[0], r[1]));
    const __m128 b = _mm_add_ps(_mm_unpacklo_ps(r[2], r[3]), _mm_unpackhi_ps(r[2], r[3]));
    return _mm_add_ps(_mm_movelh_ps(a, b), _mm_movehl_ps(b, a));
}

inline Floats select_by_sign(Floats sign, Floats negative, Floats positive) {
    const __m128 mask = _mm_castsi128_ps(_mm_srai_epi32(_mm_castps_si128(sign), 31));
    return _mm_xor_ps(positive, _mm_and_ps(mask, _mm_xor_ps(negative, positive)));
}

inline Floats rough_inverse_root(Floats v) { return _mm_rsqrt_ps(v); }

inline float largest(Floats v) {
    const __m128 half = _mm_max_ps(v, _mm_movehl_ps(v, v));
    return _mm_cvtss_f32(_mm_max_ss(half, _mm_shuffle_ps(half, half, 1)));
}

inline void prefetch(const float* p) { _mm_prefetch(reinterpret_cast<const char*>(p), _MM_HINT_T0); }

// ---- 16-bit lanes
using Shorts = __m128i;

inline Shorts load_shorts(const std::int16_t* p) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(p)); }
inline Ints load_widened(const std::int16_t* p) {
    const __m128i four = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(p));
    return _mm_srai_epi32(_mm_unpacklo_epi16(four, four), 16);
}

template <int Lane>
inline Shorts spread_high_half(Ints v) {
    return _mm_shuffle_epi32(_mm_shufflehi_epi16(_mm_shufflelo_epi16(v, 0xf5), 0xf5), Lane * 0x55);
}

inline Shorts add_high_product(Shorts base, Shorts a, Shorts b) { return _mm_add_epi16(_mm_mulhi_epi16(a, b), base); }
inline Ints multiply_pairs(Shorts a, Shorts b) { return _mm_madd_epi16(a, b); }

inline Ints sum_each(const Ints* r) {
    const __m128i a = _mm_add_epi32(_mm_unpacklo_epi32(r[0], r[1]), _mm_unpackhi_epi32(r[0], r[1]));
    const __m128i b = _mm_add_epi32(_mm_unpacklo_epi32(r[2], r[3]), _mm_unpackhi_epi32(r[2], r[3]));
    return _mm_add_epi32(_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b));
}
