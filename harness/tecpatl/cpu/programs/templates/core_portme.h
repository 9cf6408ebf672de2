/* CoreMark's port layer: one context, no floating point, data on the stack. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HAS_FLOAT 0
#define HAS_STDIO 0
#define HAS_PRINTF 0
#define MAIN_HAS_NOARGC 1
#define MAIN_HAS_NORETURN 0
#define MULTITHREAD 1
#define SEED_METHOD SEED_VOLATILE
#define MEM_METHOD MEM_STACK
#define MEM_LOCATION "STACK"
#ifdef __clang__
#define COMPILER_VERSION "clang"
#else
#define COMPILER_VERSION "GCC"
#endif
#define COMPILER_FLAGS "-O3"

typedef uint8_t ee_u8;
typedef int16_t ee_s16;
typedef uint16_t ee_u16;
typedef int32_t ee_s32;
typedef uint32_t ee_u32;
typedef uintptr_t ee_ptr_int;
typedef size_t ee_size_t;
typedef uint32_t CORE_TICKS;
typedef struct {
  uint8_t unused;
} core_portable;

#define align_mem(pointer) (void *)(((uintptr_t)(pointer) + 3) & ~(uintptr_t)3)

extern ee_u32 default_num_contexts;
void portable_init(core_portable *port, int *argc, char *argv[]);
void portable_fini(core_portable *port);
int ee_printf(const char *format, ...);
