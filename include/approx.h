/* Run-time control of ApproxOffload, for C and C++. See docs/runtime.md. */
#ifndef APPROX_H
#define APPROX_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Turns approximation on or off from the next launch. APPROX=off wins over this. */
void approx_set_enabled(int on);

/* Replaces the clauses of the regions called `label` from the next launch, as a line of
   APPROX_CONFIG does. Null `clauses` bring back the ones in the source. */
void approx_set(const char *label, const char *clauses);

/* The time between these calls, summed over all pairs, is what the tools compare. */
void approx_timer_start(void);
void approx_timer_stop(void);

/* For programs written for HPAC: the values of PERFO_STEP and PERFO_RATE. */
int approx_rt_get_step(void);
float approx_rt_get_percentage(void);

enum approx_type { APPROX_SIGNED, APPROX_UNSIGNED, APPROX_REAL };

/* What approx_output expands to. `size` is that of one element, in bytes. */
void approx_output_typed(const char *name, const void *values, size_t count, enum approx_type type,
                         size_t size);

/* approx_output(name, values, count) names a result: `count` integers, floats or doubles in host or
   device memory. Where host memory is mapped to a device, the device's copy is the one read. */
#ifdef __cplusplus
}

extern "C++" template <class T>
void approx_output(const char *name, const T *values, size_t count) {
  approx_output_typed(name, values, count,
                      T(0.5) > T(0) && T(0.5) < T(1) ? APPROX_REAL
                      : T(-1) < T(0)                 ? APPROX_SIGNED
                                                     : APPROX_UNSIGNED,
                      sizeof(T));
}
#else
#define approx_output(name, values, count)                                                         \
  approx_output_typed(name, values, count,                                                         \
                      _Generic(*(values),                                                          \
                          float: APPROX_REAL,                                                      \
                          double: APPROX_REAL,                                                     \
                          signed char: APPROX_SIGNED,                                              \
                          char: APPROX_SIGNED,                                                     \
                          short: APPROX_SIGNED,                                                    \
                          int: APPROX_SIGNED,                                                      \
                          long: APPROX_SIGNED,                                                     \
                          long long: APPROX_SIGNED,                                                \
                          default: APPROX_UNSIGNED),                                               \
                      sizeof *(values))
#endif

#endif
