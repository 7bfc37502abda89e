/* Which vector instructions the build may use. AVX2 and AVX-512 are chosen at run time, so one binary runs on every
 * x86-64. SCAN_PORTABLE, SCAN_BASELINE and SCAN_AVX2 choose less when building, so that the tests can compare the
 * results. */
#pragma once

#include "base/compiler.h"

#if defined(__x86_64__) && !defined(SCAN_PORTABLE)
#include <emmintrin.h> /* and not immintrin.h, which takes longer to compile than most files here */
#define HAS_SSE2

#ifndef SCAN_BASELINE
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

static inline bool has_avx2(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

#ifndef SCAN_AVX2
/* Only processors that also have VBMI2, which are those that AVX-512 does not slow down. */
#define WITH_AVX512 __attribute__((target("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512vbmi2")))

static inline bool has_avx512(void)
{
	return has_avx2() && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2");
}
#endif
#endif

#elif defined(__aarch64__) && defined(__AARCH64EL__) && !defined(SCAN_PORTABLE)
#include <arm_neon.h>
#define HAS_NEON
#endif
